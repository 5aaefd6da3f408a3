import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

function start(options) {
  const home = makeHome();
  return { home, session: new ClaudeTranscript(home, options), ...createSaver(home) };
}

const toolLines = ({ transcript }) => transcript.match(/^\[→ .*/gm);

describe("the outline", () => {
  test("is the list of prompts, with the date when it changes and the messages' own headings below", async () => {
    const { session, save, note } = start();
    session.prompt("# Goal\n\nPlan the move").reply("# Plan\n\nSteps\n=====\n\n```sh\n# no heading\n```");
    await save();
    session.at(Date.parse("2026-03-02T15:16:00Z")).prompt("Use [[Secret]] #tag <b>").reply("## Done");
    await save();
    const tokens = new MarkdownIt({ html: true }).parse(note().body, {});
    const headings = tokens.flatMap(({ type, tag }, at) =>
      type === "heading_open" ? [[tag, tokens[at + 1].children.map(({ content }) => content).join("")]] : [],
    );
    expect(headings.filter(([tag]) => tag <= "h3")).toEqual([
      ["h2", "Executive Brief"],
      ["h2", "Session Transcript"],
      ["h3", "09:00 Goal Plan the move"],
      ["h3", "2026-03-02 15:16 Use [[Secret]] #tag <b>"],
    ]);
    expect(headings.filter(([tag]) => tag > "h3").map(([, text]) => text)).toEqual(["Goal", "Plan", "Steps", "Done"]);
    expect(note().text).not.toMatch(/(?<!\\)\[\[Secret/);
  });

  test("never holds the start of a secret that its cut would have split", async () => {
    const { session, save, note } = start();
    session.prompt(`${"word ".repeat(9)}ghp_${"Zq3xK8".repeat(6)}`);
    await save();
    expect(note().text + note().name).not.toContain("ghp_");
  });
});

describe("a tool line", () => {
  test("names files from the project's root, and leaves out here-documents and empty calls", async () => {
    const { session, save, note } = start();
    session
      .prompt("Go")
      .tool("Read", { file_path: "/home/dev/app/src/a.ts" })
      .tool("Read", { file_path: "/home/dev/apple/b.ts" })
      .tool("Bash", { command: "cd /home/dev/app && cat > x.py <<'EOF'\nprint(1)\nEOF" })
      .tool("Bash", { command: "grep -r 'a\\|b_*c*' ." })
      .tool("TodoWrite", { todos: [] });
    await save();
    expect(toolLines(note())).toEqual([
      "[→ Read: src/a.ts]",
      "[→ Read: /home/dev/apple/b.ts]",
      "[→ Bash: cat > x.py <<'EOF']",
      "[→ Bash: `grep -r 'a\\|b_*c*' .`]",
    ]);
  });

  test("says how the call ended, also when the result comes after a save", async () => {
    const { session, save, forget, note } = start();
    const call = (id) => session.assistant({ type: "tool_use", id, name: "Bash", input: { command: "make" } });
    const result = (id, content) =>
      session.row({
        type: "user",
        message: { content: [{ type: "tool_result", tool_use_id: id, is_error: true, content }] },
      });
    session.prompt("Build it");
    for (const id of ["a", "b", "c", "d"]) call(id);
    await save();
    forget();
    result("a", "Exit code 2");
    result("c", "The user doesn't want to proceed with this tool use.");
    result("d", "[Request interrupted by user for tool use]");
    await save();
    expect(toolLines(note()).map((line) => line.replace("[→ Bash: make]", ""))).toEqual([
      " (failed)",
      "",
      " (denied)",
      " (interrupted)",
    ]);
  });
});

test("the numbers leave out long pauses, and count cached input", async () => {
  const { session, save, note } = start();
  const at = (time) => session.at(Date.parse(`2026-03-01T${time}:00Z`));
  session.prompt("Commit it");
  at("09:10").tool("Bash", { command: "git commit -m Done" });
  at("12:00").prompt("And now?");
  at("12:05").reply("Nothing more.");
  await save();
  expect(note().properties).toMatchObject({
    minutes: 15,
    commits: 1,
    input_tokens: 2000,
    cached_tokens: 1800,
    output_tokens: 20,
  });
});

test("a command of several lines keeps them apart, and a shift starts no here-document", async () => {
  const home = makeHome();
  new ClaudeTranscript(home).prompt("Go").tool("Bash", { command: "let m=1<<n\nmake &&\n  make test\nrm -rf out" });
  const { save, note } = createSaver(home);
  await save();
  expect(toolLines(note())[0]).toContain("n; make && make test; rm -rf out");
});

test.each([
  ["highlighted", "==[→ Bash: make]==\n", "[→ Bash: make]\n==[→ Bash: make]== (failed)\n"],
  ["deleted", "", "**Claude**\n\n[→ Bash: make]\n"],
])("a late outcome never goes to an earlier twin of a line that was %s", async (_, edited, ending) => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt("Go").tool("Bash", { command: "make" });
  session.assistant({ type: "tool_use", id: "late", name: "Bash", input: { command: "make" } });
  const { save, note } = createSaver(home);
  await save();
  note().edit((text) => text.replace(/\[→ Bash: make\]\n$/, edited));
  session.row({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: "late", is_error: true }] } });
  await save();
  expect(note().transcript.slice(-ending.length)).toBe(ending);
});
