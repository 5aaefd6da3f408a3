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
    "- Asked: “The importer drops rows with no date.”",
    "- Result: “Undated rows are now kept, and sorted after the dated ones in every export.”",
    "- Changed `src/import.ts`; committed “Keep undated rows”.",
    "- The last `vitest` run passed, but the last `ruff check` run failed; left open: “Update the docs” and “Shall I push?”",
  ]);
});

test("a closing thank-you is neither a request nor the ending", async () => {
  const brief = await briefOf((session) =>
    session.prompt("Fix it").reply("Fixed the race.").prompt("Excellent work, thank you!").reply("Any time."),
  );
  expect(brief).toEqual(["- Asked: “Fix it”", "- Result: “Fixed the race.”"]);
});

test.each([
  ["Excellent! I've moved the queue to Redis, with tests.", "“I've moved the queue to Redis, with tests.”"],
  [
    "Perfect! Here's a summary of what I did:\n\n1. **Split** the parser in two\n2. Removed the old flag",
    "“Split the parser in two”",
  ],
  [
    "You're absolutely right!\\\nThe cache was keyed by path, so a rename missed it.",
    "“The cache was keyed by path, so a rename missed it.”",
  ],
  [
    "I couldn't fix it. I changed the timeout, to no effect.",
    "“I couldn't fix it.” “I changed the timeout, to no effect.”",
  ],
  ["All tests pass, lint is clean.\n\n## Changes\n\n- Keyed the cache by content", "“Keyed the cache by content”"],
  [
    "All changes are complete and passing. Summary:\n\n**1. Fixed rounding in `apply`** (`a.ts`)\n- Removed a helper",
    "“Fixed rounding in `apply` (`a.ts`)”",
  ],
  ["Done.\n\n### 1. Keyed the cache by content\n\nStep 2:\n\n**2.**", "“Keyed the cache by content”"],
  ["Added both files:\n- `keys.md`\n- `sizes.md`", "“Added both files:” “`keys.md`”, “`sizes.md`”"],
  [
    "The cache now skips `src/**/*.ts` and takes `**kwargs`.",
    "“The cache now skips `src/**/*.ts` and takes `**kwargs`.”",
  ],
  ["Fertig! Der Cache nutzt jetzt den Inhalt als Schlüssel.", "“Der Cache nutzt jetzt den Inhalt als Schlüssel.”"],
  ["```ts\ncache.clear();\n```", "“cache.clear();”"],
  [
    "キャッシュの鍵をパスから内容のハッシュに変更しました。",
    "“キャッシュの鍵をパスから内容のハッシュに変更しました。”",
  ],
])("the outcome of %j is the sentence that tells", async (reply, outcome) => {
  const brief = await briefOf((session) =>
    session.prompt("Fix the cache").tool("Edit", { file_path: "/a.ts" }).reply(reply),
  );
  expect(brief[1]).toBe(`- Result: ${outcome}`);
});

test("a commit's subject stands in for a reply that tells nothing", async () => {
  const brief = await briefOf((session) =>
    session.prompt("ship it").tool("Bash", { command: "git commit -m 'Retry on 503'" }).reply("Done, all green."),
  );
  expect(brief[1]).toBe("- Result: Committed “Retry on 503”.");
});

test("a commit's subject is preferred to a detail, and a to-do list that was left behind is not open", async () => {
  const brief = await briefOf((session) => {
    session
      .prompt("Upgrade the client")
      .tool("TodoWrite", { todos: [{ content: "Read the notes", status: "pending" }] });
    session.tool("Edit", { file_path: "/home/dev/app/go.mod" }).reply("- `go.mod`: newer client and parser");
    for (const prompt of ["ok", "go on", "yes", "commit it"]) session.prompt(prompt).reply("Done.");
    session.tool("Bash", { command: "git commit -m 'Move to client 6'" }).reply("Committed.");
  });
  expect(brief.slice(1)).toEqual(["- Result: Committed “Move to client 6”.", "- Changed `go.mod`."]);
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
    "- Asked: “Find the slow test.”",
    "- Result: “The slow test is the one that sleeps in `retry.test.ts`.”",
  ]);
});

test("a pull request is named, and the client's recap is preferred to the last reply", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("Ship the retry fix")
      .tool("Bash", { command: 'gh pr create --title "Retry on 503" --body x' })
      .reply("It is up.")
      .row({ type: "system", subtype: "away_summary", content: "The retry fix waits for review. Next: merge it." }),
  );
  expect(brief.slice(1)).toEqual([
    "- Result: “The retry fix waits for review.”",
    "- Opened a pull request, “Retry on 503”.",
    "- Left open: “Merge it.”",
  ]);
});

test("a session whose only request was rewound still says what it was about", async () => {
  const brief = await briefOf((session) =>
    session.prompt("Rename the module").reply("Renamed it everywhere.").rewind().prompt("<bash-input>ls</bash-input>"),
  );
  expect(brief).toEqual(["- Asked: “Rename the module”", "- The request was later rewound."]);
});

test("a trivial session gets fewer bullets", async () => {
  expect(await briefOf((session) => session.prompt("2 + 2?").reply("4."))).toEqual([
    "- Asked: “2 + 2?”",
    "- Result: “4.”",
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
  expect(brief).toEqual(["- Asked: “Run the migration”", "- The last turn had not finished."]);
});

test.each([
  ["Release notes are missing", "“Release notes are missing”"],
  ["I want to ask you to add a dark theme", "“I want to ask you to add a dark theme”"],
  ["Can you not log names?", "“Can you not log names?”"],
  ["We have a monorepo. Add a lint step to the pipeline for Go.", "“Add a lint step to the pipeline for Go.”"],
  ["/review 482", "“/review 482”"],
  ["/goal every importer handles undated rows", "“Every importer handles undated rows” (as a goal)"],
])("the request %j is quoted", async (prompt, told) => {
  expect((await briefOf((session) => session.prompt(prompt)))[0]).toBe(`- Asked: ${told}`);
});

test("the outcome of the work outlasts a passing question and a commit", async () => {
  const brief = await briefOf((session) =>
    session
      .prompt("fix the race")
      .tool("Bash", { command: "go test ./..." }, { failed: true })
      .tool("Edit", { file_path: "/home/dev/app/pool.go" })
      .reply("The pool now takes its lock before it reads the queue.")
      .prompt("thanks, add docs on the lock order")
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
    "- Asked: “Fix the race”",
    "- Then asked: “Add docs on the lock order”",
    "- Result: “The pool now takes its lock before it reads the queue.” Later: “Described the lock order.”",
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
  expect(brief[1]).toBe("- Result: “Der Pool sperrt jetzt vor dem Lesen.”");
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
  const checks = checksIn("pnpm --filter web test && uv run --with x mypy . && mise exec -- go vet", true);
  expect(checks.map(({ name }) => name)).toEqual(["pnpm test", "mypy", "go vet"]);
});

test.each([
  [
    "fix these\n```\n*1. The export writes dates in the wrong zone*\nexport.ts:12\n```",
    "- Asked: “Fix these” “The export writes dates in the wrong zone”",
  ],
  [
    "more findings!\n```\n1. (Low) The export writes dates in the wrong zone\n```",
    "- Asked: “More findings!” “The export writes dates in the wrong zone”",
  ],
  ["fix these\n```\nconst zone = zones[index];\n```", "- Asked: “Fix these”"],
  ["Not quite. The export writes dates in UTC.", "- Asked: “The export writes dates in UTC.”"],
])("a request that says nothing alone gains what it points at: %j", async (prompt, asked) => {
  const [first] = await briefOf((session) => session.prompt(prompt).reply("Done."));
  expect(first).toBe(asked);
});

test("a sentence that only introduces an example is no result", async () => {
  const reply = "Progress now goes to stderr, something like:\n\n```\n12%\n```\n\nThe exporter prints its progress.";
  const brief = await briefOf((session) => session.prompt("Show the export's progress").reply(reply));
  expect(brief[1]).toBe("- Result: “The exporter prints its progress.”");
});
