import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeHome } from "./support/home.js";
import { describeNeeding, ROOT } from "./support/needs.js";
import { createSaver } from "./support/notes.js";
import { makeTmuxHome, sessionId } from "./support/tmux.js";
import { ClaudeTranscript } from "./support/transcripts.js";

const PAGES = ["README.md", ...fs.readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`)];
const read = (page) => fs.readFileSync(path.join(ROOT, page), "utf8");
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

function writeImportSession(home, options) {
  const session = new ClaudeTranscript(home, { start: "2026-12-21T14:05:00Z", ...options });
  const at = (time) => session.at(Date.parse(`2026-12-21T${time}:00Z`));
  session.prompt("Hey, can you please fix the zip import? It dies on big archives.");
  session.tool("Bash", { command: "npm test" }, { failed: true });
  session.tool("Edit", { file_path: `${session.cwd}/src/unzip.ts` }).tool("Bash", { command: "npm test" });
  at("14:09").reply("Perfect! I've added Zip64 headers, so archives over 4 GB now import.");
  at("14:12").prompt("Commit it.").tool("Bash", { command: 'git commit -am "Read Zip64 headers"' }).reply("Done.");
  return session;
}

test("every link between the pages leads somewhere", () => {
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replace(/```.*?```|`[^`]*`/gs, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      if (!fs.existsSync(path.join(ROOT, target))) return `${page} ${link}`;
      const anchors = anchor && [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));
      return !anchor || anchors.includes(anchor) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the README's note is what a save writes", async () => {
  const home = makeHome();
  writeImportSession(home, { id: "7c1e90d4-52ab-4c7e-9f10-3b6a8d2e41f5", cwd: "/home/dev/shop" });
  const { save, note } = createSaver(home);
  await save();
  const [, properties, body] = /```markdown\n---\n(.*?)\n---\n(.*?)```/s.exec(read("README.md"));
  expect(note().body).toBe(body);
  expect(note().text.split("\n")).toEqual(expect.arrayContaining(properties.split("\n")));
});

describeNeeding(["tmux", "bash"], "the README's first screen", () => {
  test("is what the commands print", async () => {
    const home = makeTmuxHome();
    fs.mkdirSync(home.at(".claude/sessions"), { recursive: true });
    const agents = [
      ["api", "waiting", "Rotate the signing keys", "a41f07c2"],
      ["shop", "busy", "Move the billing tests to Vitest", "5be83d19"],
    ];
    for (const [project, status, prompt, end] of agents) {
      const id = sessionId(1).replace(/.{8}$/, end);
      const pane = await home.window(project, { session: "work" });
      const transcript = new ClaudeTranscript(home, { id, cwd: home.at(project) }).at(Date.now()).prompt(prompt);
      transcript.tool("Bash", { command: "npm run deploy" }, { pending: true });
      await pane.run(`STATUS=${status} SESSION=${id} claude`);
      await pane.waitFor("claude is ready");
    }
    writeImportSession(home, { id: "7c1e90d4-52ab-4c7e-9f10-3b6a8d2e41f5", cwd: home.at("shop") });
    await home.succeed(["run", "session-save", "snapshot"]);
    const terminal = home.server("terminal");
    const pane = await terminal.window();
    await terminal.tmux("resize-window", "-x", "90");
    const untimed = (text) =>
      text.replace(/(?<=waiting |working )\d+[sm]|\w+ ago|[\d-]{10}(?: [\d:]{5})?/g, "WHEN").replace(/[ ─]+/g, " ");
    async function expectShown(language, ending) {
      const example = new RegExp(`\`\`\`${language}\\n(?:\\$ .*?\\n)?(.*?)\`\`\``, "s").exec(read("README.md"))[1];
      await pane.waitFor(ending);
      const screen = untimed(await pane.screen());
      for (const line of example.split("\n")) expect(screen).toContain(untimed(line).trim());
    }
    await pane.run("TMUX= agentcron resume");
    await expectShown("text", "3 sessions");
    await pane.keys("Escape");
    await pane.waitFor("ready>");
    await home.kill();
    await pane.run("clear; TMUX= agentcron restore --go --continue");
    await expectShown("console", "Attach with");
  });
});
