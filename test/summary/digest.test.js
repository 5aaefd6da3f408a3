import { expect, test } from "vitest";
import { checksIn, commitsIn } from "../../src/summary/commands.ts";
import { makeHome } from "../support/home.js";
import { createSaver } from "../support/notes.js";
import { ClaudeTranscript } from "../support/transcripts.js";

async function briefOf(act) {
  const home = makeHome();
  act(new ClaudeTranscript(home));
  const { save, note } = createSaver(home);
  await save();
  return note().brief;
}

test("a working session tells what was asked, changed, run and left open", async () => {
  const todos = [
    { content: "Parse dates", status: "completed" },
    { content: "Update the docs", status: "pending" },
  ];
  const brief = await briefOf((session) =>
    session
      .prompt("The importer drops rows with no date. Fix it.")
      .tool("TodoWrite", { todos })
      .tool("Edit", { file_path: "/home/dev/app/src/import.ts" })
      .tool("Edit", { file_path: "/home/dev/app/src/never.ts" }, { failed: true })
      .tool("Bash", { command: "cd app && npm test" }, { failed: true })
      .tool("Bash", { command: "(source env.sh && npx vitest run)" })
      .prompt("yes")
      .prompt("Lint it, then commit.")
      .tool("Bash", { command: "git add -A && git commit -m \"$(cat <<'EOF'\nKeep undated rows\n\nBody\nEOF\n)\"" })
      .tool("Bash", { command: "grep -r TODO test" }, { failed: true })
      .tool("Bash", { command: "ruff check ." }, { failed: true })
      .reply(
        "## Done\n\nUndated rows are now **kept**, and sorted after the dated ones in every export.\n\nShall I push?",
      ),
  );
  expect(brief).toEqual([
    "- Said “The importer drops rows with no date – fix it”.",
    "- Then asked to lint it, then commit.",
    "- Undated rows are now kept, and sorted after the dated ones in every export.",
    "- Changed `src/import.ts`; committed “Keep undated rows”.",
    "- The last `vitest` run passed, but the last `ruff check` run failed; left open: “Update the docs” and the question “Shall I push?”",
  ]);
});

test("a closing thank-you is neither a request nor the ending", async () => {
  const brief = await briefOf((session) =>
    session.prompt("Fix it").reply("Fixed the race.").prompt("Excellent work, thank you!").reply("Any time."),
  );
  expect(brief).toEqual(["- Asked to fix it.", "- Fixed the race."]);
});

test.each([
  ["Excellent! I've successfully moved the queue to Redis, with tests.", "Moved the queue to Redis, with tests."],
  [
    "Perfect! Here's a summary of what I did:\n\n1. **Split** the parser in two\n2. Removed the old flag",
    "Split the parser in two; removed the old flag.",
  ],
  [
    "You're absolutely right!\\\nThe cache was keyed by path, so a rename missed it.",
    "The cache was keyed by path, so a rename missed it.",
  ],
  [
    "## Summary\n\nMonths were read as starting at 1. I fixed it.\n\n## Next steps\n- deploy",
    "Months were read as starting at 1; fixed it.",
  ],
  ["I couldn't fix it. I changed the timeout, to no effect.", "I couldn't fix it; changed the timeout, to no effect."],
  [
    "All tests pass, lint is clean, and the build succeeds.\n\n## Changes\n\n- Keyed the cache by content",
    "All tests pass, lint is clean, and the build succeeds; keyed the cache by content.",
  ],
  ["Done.\n\n| File | Change |\n|---|---|\n| `a.ts` | new key |", "`a.ts`: new key."],
  ["Fertig! Der Cache nutzt jetzt den Inhalt als Schlüssel.", "Der Cache nutzt jetzt den Inhalt als Schlüssel."],
  ["```ts\ncache.clear();\n```", "Replied with code."],
  ["キャッシュの鍵をパスから内容のハッシュに変更しました。", "キャッシュの鍵をパスから内容のハッシュに変更しました。"],
])("the outcome of %j is told without its courtesies", async (reply, outcome) => {
  expect((await briefOf((session) => session.prompt("Fix the cache").reply(reply)))[1]).toBe(`- ${outcome}`);
});

test("reading and looking around is not told, and a piped test run has no known result", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("Hey Claude, could you please find the slow test?")
      .tool("Read", { file_path: "/home/dev/app/a.ts" })
      .tool("Bash", { command: "ls -la" })
      .tool("Bash", { command: "npm test | tail" })
      .reply("The slow test is the one that sleeps in `retry.test.ts`."),
  );
  expect(brief).toEqual([
    "- Asked to find the slow test.",
    "- The slow test is the one that sleeps in `retry.test.ts`.",
  ]);
});

test("a pull request is named, and the client's recap is preferred to the last reply", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("Ship the retry fix")
      .tool("Bash", { command: 'gh pr create --title "Retry on 503" --body x' })
      .reply("It is up.")
      .row({ type: "system", subtype: "away_summary", content: "The retry fix waits for review." }),
  );
  expect(brief.slice(1)).toEqual(["- The retry fix waits for review.", "- Opened a pull request, “Retry on 503”."]);
});

test("a session whose only request was rewound still says what it was about", async () => {
  const brief = await briefOf((session) =>
    session.prompt("Rename the module").reply("Renamed it everywhere.").rewind().prompt("<bash-input>ls</bash-input>"),
  );
  expect(brief[0]).toBe("- Asked to rename the module, in a turn that was later rewound.");
});

test("a trivial session gets fewer bullets", async () => {
  expect(await briefOf((session) => session.prompt("2 + 2?").reply("4."))).toEqual([
    "- Asked “2 + 2?”",
    "- Replied “4.”",
  ]);
});

test("an unanswered call is not called done, and a rewound request is not told", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("Delete everything")
      .rewind()
      .prompt("Run the migration")
      .tool("Bash", { command: "make migrate" }, { pending: true }),
  );
  expect(brief).toEqual(["- Asked to run the migration.", "- The last turn had not finished."]);
});

test.each([
  ["Release notes are missing", "Reported “Release notes are missing”"],
  ["Release version two", "Asked to release version two"],
  ["I want to know whether we log names", "Asked whether we log names"],
  ["/review 482", "Ran `/review 482`"],
  ["/goal every test is green", "Asked to reach the goal “every test is green”"],
])("the request %j is told as what it is", async (prompt, told) => {
  expect((await briefOf((session) => session.prompt(prompt)))[0]).toBe(`- ${told}.`);
});

test("the outcome of the work outlasts a passing question and a commit", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("fix the race")
      .tool("Bash", { command: "go test ./..." }, { failed: true })
      .tool("Edit", { file_path: "/home/dev/app/pool.go" })
      .reply("The pool now takes its lock before it reads the queue.")
      .prompt("thanks, add docs")
      .tool("Edit", { file_path: "/home/dev/app/pool.go" })
      .reply("Described the lock order.")
      .prompt("what is a mutex?")
      .reply("A lock.")
      .prompt("commit this")
      .tool("Bash", { command: "git commit -m Draft" })
      .tool("Bash", { command: "git commit --amend -m 'Lock the pool'" })
      .reply("Committed."),
  );
  expect(brief).toEqual([
    "- Asked to fix the race.",
    "- Then asked to add docs.",
    "- Described the lock order.",
    "- Changed `pool.go`; committed “Lock the pool”.",
    "- The last `go test` run failed, before further edits.",
  ]);
});

test("a few words after the report do not take its place", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("Behebe den Wettlauf")
      .tool("Edit", { file_path: "/home/dev/app/pool.go" })
      .reply("Der Pool sperrt jetzt vor dem Lesen.")
      .prompt("Danke!")
      .reply("Gern geschehen!"),
  );
  expect(brief[1]).toBe("- Der Pool sperrt jetzt vor dem Lesen.");
});

test.each([
  ['git commit -m "Keep \\"quoted\\" names" && git commit -qm \'Second\'', ['Keep "quoted" names', "Second"]],
  ["git commit -F - <<'EOF'\nSubject\n\nBody\nEOF", ["Subject"]],
  ["cat > release.sh <<'EOF'\ngit commit -m never\nEOF", []],
  ["echo 'done; git commit -m never'", []],
])("the commits of %j are %j", (command, subjects) => {
  expect(commitsIn(command).map(({ subject }) => subject)).toEqual(subjects);
});

test("a check is known behind its runner's options", () => {
  const checks = checksIn("pnpm --filter web test && uv run --with x mypy .", true);
  expect(checks.map(({ name }) => name)).toEqual(["pnpm test", "mypy"]);
});
