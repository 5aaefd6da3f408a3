import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { createFilter } from "../../src/catalog/filter.ts";
import { KnownSessions } from "../../src/catalog/known.ts";
import { searchNotes } from "../../src/catalog/search.ts";
import { makeHome } from "../support/home.js";
import { createSaver } from "../support/notes.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

const sessionOf = (home, { id }) => new KnownSessions(createSaver(home).context).get(id);
const TOKEN = `ghp_${"aB3xK9".repeat(6)}`;

describe("a session's commits", () => {
  const commit = 'git commit -m "Round down"';
  const quiet = 'git commit -qm "Round down"';
  const made = { hash: "4be1c07", subject: "Round down" };
  const announced = "[main 4be1c07] Round down";

  it.each([
    ["a long output", [[commit, `${"hook ok\n".repeat(400)}${announced}\n 1 file changed`]], [made]],
    ["a first commit", [[commit, "[main (root-commit) 4be1c07] Round down"]], [made]],
    ["a push that failed afterwards", [[`${commit} && git push`, `Exit code 1\n${announced}`, true]], [made]],
    ["a commit that failed", [[commit, "Exit code 1\nnothing to commit", true]], []],
    ["a cherry-pick", [["git cherry-pick 1111111", announced]], [made]],
    ["a list", [["git log --oneline", "4be1c07 Round down"]], []],
    ["a file that quotes git", [["cat log.txt", announced]], []],
    ["a quiet commit and a push", [[`${quiet} && git push`, "   1111111..4be1c07  main -> main"]], [made]],
    ["a quiet commit alone", [[quiet, ""]], [{ subject: "Round down", hash: undefined }]],
    [
      "a quiet commit and a later list",
      [
        [quiet, ""],
        ["git log --oneline", "2222222 Theirs\n4be1c07 (HEAD -> main) Round down\n1111111 Round down"],
      ],
      [made],
    ],
    [
      "an amendment",
      [
        ["git commit -m Draft", "[main 1111111] Draft"],
        [`${commit} --amend`, announced],
      ],
      [{ ...made, formerHashes: ["1111111"] }],
    ],
    ["a secret", [["git commit -F m", `[main 4be1c07] Use ${TOKEN}`]], [{ subject: "Use [redacted]" }]],
  ])("are read from %s", (_, calls, commits) => {
    const home = makeHome();
    const claude = new ClaudeTranscript(home).prompt("Commit it");
    for (const [command, result, failed] of calls) claude.tool("Bash", { command }, { result, failed });
    expect(sessionOf(home, claude).commits).toMatchObject(commits);
  });

  it("include one that Codex had to wait for", () => {
    const home = makeHome();
    const codex = new CodexTranscript(home).prompt("Commit it");
    const call = (call_id, name, args, output) =>
      codex
        .row("response_item", { type: "function_call", name, arguments: JSON.stringify(args), call_id })
        .row("response_item", { type: "function_call_output", call_id, output });
    call("a", "exec_command", { cmd: commit }, "Process running with session ID 7\nOutput:\n");
    call("b", "write_stdin", { session_id: 7 }, `Process exited with code 0\nOutput:\n${announced}\r\n`);
    expect(sessionOf(home, codex)).toMatchObject({ commits: [made], branches: ["main"] });
  });

  it("stand in the note's tool lines, also if the result came after a save", async () => {
    const home = makeHome();
    const saver = createSaver(home);
    const claude = new ClaudeTranscript(home).prompt("Ship it");
    claude.assistant({ type: "tool_use", id: "late", name: "Bash", input: { command: commit } });
    await saver.save();
    const content = [{ tool_use_id: "late", type: "tool_result", content: announced }];
    claude.row({ type: "user", message: { role: "user", content } });
    claude.tool("Bash", { command: "gh pr create --fill" }, { result: "https://example.com/a/b/pull/94" });
    await saver.save();
    expect(saver.note().text).toContain(`[→ Bash: ${commit}] (4be1c07)\n[→ Bash: gh pr create --fill] (PR #94)\n`);
  });
});

describe.each(["a transcript", "only a note"])("the filters, for a session that is %s,", (kind) => {
  it("keep it by a file that it changed, or a branch", async () => {
    const home = makeHome();
    const saver = createSaver(home);
    const claude = new ClaudeTranscript(home)
      .prompt("Fix the cart")
      .tool("Edit", { file_path: "/home/dev/app/src/cart/__init__.py" })
      .tool("Read", { file_path: "/home/dev/app/read.py" })
      .tool("Write", { file_path: "/home/dev/app/refused.py" }, { failed: true })
      .reply("Fixed.", { gitBranch: "fix/cart" });
    await saver.save();
    if (kind === "only a note") fs.rmSync(claude.file);
    const known = new KnownSessions(saver.context);
    const keeps = (flags) => createFilter(flags, known)(known.get(claude.id));
    const changed = ["__init__.py", "./cart/__init__.py", "/home/dev/app/src/cart/__init__.py"];
    const others = ["t__.py", "art/__init__.py", "read.py", "refused.py"];
    expect([...changed, ...others].filter((file) => keeps({ file }))).toEqual(changed);
    const branches = ["main", "fix/cart", "fix"].filter((branch) => keeps({ branch }));
    expect(branches).toEqual(kind === "only a note" ? ["main"] : ["main", "fix/cart"]);
  });
});

describe("a search", () => {
  const search = (context, words, more) =>
    searchNotes(new KnownSessions(context), { words, limit: 10, snippetChars: 80, ...more });

  it.each(["a new note", "an earlier note", "only a note", "no note"])(
    "by hash finds a session with %s",
    async (kind) => {
      const home = makeHome();
      const saver = createSaver(home);
      const maker = new ClaudeTranscript(home).prompt("Commit it");
      maker.tool("Bash", { command: "git commit -m Round" }, { result: "[main 4be1c07a] Round" });
      await saver.save();
      const { file, text } = saver.note();
      const reviewer = new ClaudeTranscript(home).prompt("Review commit 4be1c07a").reply("4be1c07a is fine.");
      await saver.save();
      if (kind === "an earlier note") fs.writeFileSync(file, text.replace(" (4be1c07a)", ""));
      if (kind === "only a note") fs.rmSync(maker.file);
      if (kind === "no note") fs.rmSync(file);
      for (const hash of ["4be1c07", "4BE1C07A", `4be1c07a${"0".repeat(32)}`]) {
        const { best } = await search(saver.context, [hash]);
        expect(best.map(({ session }) => session.id)).toEqual([maker.id, reviewer.id]);
        expect(best[0].snippet).toMatch(/Round. .4be1c07a/);
      }
      expect((await search(saver.context, ["4be1c07b"])).best).toEqual([]);
    },
  );

  it("lets other work run, and stops when it is told to", async () => {
    const home = makeHome();
    const saver = createSaver(home);
    new ClaudeTranscript(home).prompt("Fix the zip");
    await saver.save();
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    await expect(search(saver.context, ["zip"], { signal: controller.signal })).rejects.toThrow(/aborted/);
  });
});
