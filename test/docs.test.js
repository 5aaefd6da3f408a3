import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { SENT_MARK } from "../src/sessions/event-log.ts";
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

test("the manual stays under 16,000 words", () => {
  expect(PAGES.flatMap((page) => read(page).match(/\S+/g)).length).toBeLessThan(16_000);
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

describeNeeding(["tmux", "bash", "git"], "the README's night and morning", () => {
  test("are what the commands print", async () => {
    const home = makeTmuxHome();
    const cwd = home.at("shop");
    const [keys, upgrade] = ["5be83d19", "a41f07c2"].map((end) => sessionId(1).replace(/.{8}$/, end));
    const prices = { "claude-test": { input: 300, cacheRead: 100, output: 30_000 } };
    home.configure({ prices, notify: { desktop: false }, jobs: { "keep-going": { type: "keep-going" } } });
    home.write("shop/package.json", '{ "version": "3" }\n');
    const commit = "git init -q -b main; git add .; git -c user.name=Dev -c user.email=dev@example.com commit -qm init";
    execaSync("sh", ["-ec", commit], { cwd, env: home.env, extendEnv: false });
    fs.mkdirSync(home.at(".claude/sessions"), { recursive: true });

    const terminal = home.server("terminal");
    const pane = await terminal.window();
    await terminal.tmux("resize-window", "-x", "100", "-y", "30");
    // It is about noon in this zone, so that the whole test falls on one day.
    await pane.run(`cd ~/shop; export TMUX= TZ=UTC${new Date().getUTCHours() - 12}`);
    const untimed = (text) =>
      text.replace(/\b\d+[smh](?: ago)?\b|(?<=Queued )\w+|\d{4}-\d\d-\d\d|\d\d:\d\d/g, "WHEN").replace(/[ ─]+/g, " ");
    async function expectShown(command) {
      const [, line, output] = new RegExp(`^\\$ (agentcron ${command}.*)\\n([^]*?)^(?:\\$ |\`\`\`)`, "m").exec(
        read("README.md"),
      );
      await pane.run(`clear; ${line}`);
      for (const row of output.trimEnd().split("\n"))
        await expect.poll(async () => untimed(await pane.screen()), { timeout: 30_000 }).toContain(untimed(row).trim());
    }

    await home.succeed(["run", "keep-going"]);
    const agent = await home.window("shop", { session: "work" });
    await agent.run(`STATUS=idle SESSION=${keys} claude`);
    await agent.waitFor("claude is ready");
    const live = new ClaudeTranscript(home, { id: keys, cwd }).at(Date.now()).prompt("Rotate the signing keys");
    live.at(Date.now()).row({
      type: "assistant",
      message: { model: "<synthetic>", content: [{ type: "text", text: "You've hit your 5-hour limit" }] },
      isApiErrorMessage: true,
      quotaLimits: { resetsAt: Date.now() / 1000 + 3600 },
    });
    await expectShown("prompt");
    await expectShown("sessions");

    live.at(Date.now()).prompt(`Go on.${SENT_MARK}`).tool("Bash", { command: "npm run deploy" }, { pending: true });
    const [pidFile] = fs.readdirSync(home.at(".claude/sessions")).map((name) => `.claude/sessions/${name}`);
    home.write(pidFile, JSON.stringify({ ...JSON.parse(home.read(pidFile)), status: "waiting" }));
    const queued = new ClaudeTranscript(home, { id: upgrade, cwd }).at(Date.now() - 600_000).prompt("Upgrade Vitest");
    queued.at(Date.now() - 240_000).reply("Upgraded Vitest to 4.1, and all 212 tests pass.");
    const result = JSON.stringify({ type: "result", session_id: upgrade, result: "Done." });
    home.write("night/claude", `#!/bin/sh\ncat > /dev/null; echo {} > package.json; echo '${result}'`, { mode: 0o755 });
    // The test cannot wait for 03:00, so the same prompt is queued for now.
    await home.succeed(["prompt", "Upgrade Vitest", "--at", "1s", "--allow", "edit", "--worktree"], { cwd });
    await sleep(1000);
    await home.succeed(["run", "queue"], { env: { PATH: `${home.at("night")}:${home.env.PATH}` } });
    await expectShown("report");
    await pane.waitFor("list prices");
    await expectShown("resume");
  });
});
