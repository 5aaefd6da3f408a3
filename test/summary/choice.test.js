import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { createRedactor } from "../../src/redact/redactor.ts";
import { Digest } from "../../src/summary/digest.ts";
import { renderDigest } from "../../src/summary/digest-bullets.ts";
import { workOf } from "../../src/summary/work.ts";

const EDIT = [
  { kind: "tool-call", id: "a", toolKind: "edit", files: ["/app/a.ts"] },
  { kind: "tool-result", id: "a", outcome: "ok" },
];

function eventsOf({ prompt, queued, edits = 0, command, reply, recap, ending = "complete" }) {
  return [
    { kind: "prompt", text: prompt, queued },
    ...Array(edits).fill(EDIT).flat(),
    command && { kind: "tool-call", id: "b", toolKind: "shell", command },
    command && { kind: "tool-result", id: "b", outcome: "ok" },
    reply && { kind: "reply", text: reply },
    ending && { kind: "turn-end", outcome: ending },
    recap && { kind: "reply", form: "recap", text: recap },
  ].filter(Boolean);
}

function digestOf(turns) {
  const digest = new Digest();
  for (const [index, turn] of turns.entries())
    for (const event of eventsOf(turn)) digest.add({ ...event, turn: index + 1 });
  return digest;
}

function bulletsOf({ state }, turns, turnOpen = false) {
  const facts = { cwd: "/app", directories: [], turns, turnOpen };
  return renderDigest(workOf(state, facts, createRedactor()), facts);
}

const briefOf = (...turns) => bulletsOf(digestOf(turns), turns.length, turns.at(-1).ending === false);
const bullet = (label, ...turns) => briefOf(...turns).find((text) => text.startsWith(label));
const EXPORT = { prompt: "Add a CSV export", edits: 4, reply: "Added a CSV export to the orders page." };

describe("the request", () => {
  test("is the remark below a pasted answer, with what it is about", () => {
    const pasted = `Not really. The slowdown comes from the missing index on orders.\n\n${"It scans each row. ".repeat(20)}`;
    expect(bullet("Asked", { prompt: `${pasted}\n\nWant me to add the composite index?\n\nis this right?` })).toBe(
      "Asked: “Is this right?” “The slowdown comes from the missing index on orders.”",
    );
  });

  test("is only asked about if it is a bare error, which is cut to its cause", () => {
    expect(bullet("Asked", { prompt: "error: pay: charge: dial: host name not resolved" })).toBe(
      "Asked about: “Host name not resolved”",
    );
  });
});

describe("a later request", () => {
  const thenAsked = (prompt, turn) =>
    bullet("Then", EXPORT, { prompt, edits: 4, reply: `Changed: ${prompt}.`, ...turn });

  test.each([
    "Could we merge this with the invoice writer?",
    "Add a regression test to cover that case.",
    "Let's use the delimiter you proposed for headers",
    "Go with option B for the encoding header",
    "Make them stream rows lazily",
    "Why does the writer buffer rows?",
    "1: yes, 2: I want quoted headers",
    "High: the writer drops rows when the buffer fills.",
    "rows=120 bytes=4096\nwriter flushed buffer twice",
  ])("is left out if it is %j", (prompt) => {
    expect(thenAsked(prompt)).toBeUndefined();
  });

  test.each([
    "Add a test that covers empty orders",
    "Could we stream the rows and gzip them?",
    "Document the export in this project's handbook",
    "Füge einen Import für Rechnungen hinzu",
  ])("is quoted if it is %j", (prompt) => {
    expect(thenAsked(prompt)).toBe(`Then asked: “${prompt}”`);
  });

  test("is left out if the work was about something else, or was little", () => {
    expect(thenAsked("Work in phases and pause for feedback", { reply: "Added a PDF export." })).toBeUndefined();
    expect(thenAsked("Add a PDF export", { edits: 1 })).toBeUndefined();
  });
});

describe("a session that moves on", () => {
  const question = { prompt: "Do we need Redis?", command: "ls", reply: "The queue lives in Redis." };
  const commit = (...subjects) => subjects.map((subject) => `git commit -m '${subject}'`).join(" && ");
  const mailer = { edits: 6, reply: "The mailer now retries bounced invoices." };

  test("quotes the request behind its main work, even one that only the outcome makes clear", () => {
    expect(briefOf(question, { ...mailer, prompt: "make the mailer retry these invoices" }).slice(1, 3)).toEqual([
      "Then asked: “Make the mailer retry these invoices”",
      "Result: “The queue lives in Redis.” Later: “The mailer now retries bounced invoices.”",
    ]);
  });

  test("leaves work that no request explains to its commits", () => {
    const work = { ...mailer, prompt: "12:00:01 WARN depth=9000 shard=eu", command: commit("Retry bounces") };
    expect(briefOf(question, work).slice(1)).toEqual([
      "Result: “The queue lives in Redis.”",
      "Changed `a.ts`; committed “Retry bounces”.",
    ]);
  });

  test("tells no result that was undone", () => {
    const undo = { prompt: "please revert this", edits: 1, reply: "Done." };
    expect(bullet("Result", EXPORT, undo)).toBeUndefined();
  });

  test("tells the commit, and not the result that a later request overtook", () => {
    const change = { prompt: "Use TSV instead", edits: 2, command: commit("Export TSV"), reply: "TSV it is." };
    expect(briefOf(EXPORT, change).slice(1, 3)).toEqual([
      "Then asked: “Use TSV instead”",
      "Result: Committed “Export TSV”.",
    ]);
  });

  test.each([
    ["Rebase onto trunk and settle the conflicts", false],
    ["Fix the eslint and lint warnings", false],
    ["Add a lint step for migrations", true],
  ])("quotes no housekeeping: %j", (prompt, isQuoted) => {
    expect(bullet("Then", EXPORT, { prompt, edits: 4, reply: `Changed: ${prompt}.` }) !== undefined).toBe(isQuoted);
  });

  test("does not credit a remark that interrupted the work with all its commits", () => {
    const remark = { prompt: "Delete the scratch folder", edits: 9, command: commit("Stream rows"), ending: false };
    expect(bullet("Then", { ...EXPORT, reply: undefined, ending: "aborted" }, remark)).toBeUndefined();
  });

  test("through many pieces of work names the commits of the largest, and no tests or docs", () => {
    const pieces = [
      [4, "Rename the mailer"],
      [6, "Add tests for bounces", "Retry bounces"],
      [5, "Batch invoices", "Log each batch"],
      [7, "Document the queue", "Shard the queue"],
      [4, "Drop the old flag"],
    ].map(([edits, ...subjects], at) => ({ ...mailer, prompt: `shard=${at}`, edits, command: commit(...subjects) }));
    expect(bullet("Result", question, ...pieces)).toBe(
      "Result: Made 8 commits, among them “Retry bounces”, “Batch invoices” and “Shard the queue”.",
    );
  });

  test("through many pull requests does not list them all", () => {
    const { state } = digestOf([{ ...EXPORT, command: "gh pr create --title 'Export orders'" }]);
    const facts = { cwd: "/app", directories: [], turns: 1, pullRequests: [1, 2, 3, 4, 5] };
    expect(renderDigest(workOf(state, facts, createRedactor()), facts)[2]).toBe(
      "Changed `a.ts`; opened 5 pull requests, the last “Export orders”.",
    );
  });
});

describe("the result", () => {
  const recap = "Added a CSV export with streaming. Ready to commit when you are.";
  const typo = { prompt: "typo in the header", edits: 1, reply: "Corrected the header's spelling." };

  test("is the recap after the main work, without what it waits for", () => {
    expect(bullet("Result", { ...EXPORT, recap }, { ...typo, recap: "The latest task was a typo." })).toBe(
      "Result: “Added a CSV export with streaming.”",
    );
  });

  test("is one sentence of a recap", () => {
    const long = "Goal was an export for finance. Added a CSV export with streaming. Nothing is left to do.";
    expect(bullet("Result", { ...EXPORT, recap: long })).toBe("Result: “Added a CSV export with streaming.”");
  });

  test("has one whole item of a list, rather than several cut ones", () => {
    const item = `a guide to the export, ${"with its columns and limits, ".repeat(3)}for finance`;
    expect(bullet("Result", { ...EXPORT, reply: `I added:\n- ${item}\n- ${item} again` })).toBe(
      `Result: “I added:” “${item}”`,
    );
  });

  test("is the commits, and no small follow-up, if the main report tells nothing", () => {
    const main = { ...EXPORT, command: "git commit -m 'Export orders'", reply: "Two commits on `csv`, all green." };
    expect(briefOf(main, typo).slice(1)).toEqual(["Result: Committed “Export orders”.", "Changed `a.ts`."]);
  });

  test("names the pull request for all its commits", () => {
    const command = "git commit -m Draft && git commit -m Tidy && gh pr create --title 'Export orders'";
    expect(bullet("Result", { ...EXPORT, command, reply: "Done." })).toBe(
      "Result: Made 2 commits; opened a pull request, “Export orders”.",
    );
  });

  test("is never the answer to a question that the brief does not quote", () => {
    expect(bullet("Result", { ...EXPORT, reply: "Done." }, { prompt: "is it fast?", reply: "Yes." })).toBeUndefined();
  });

  test("of a repeated review is its last verdict", () => {
    const review = { prompt: "Review the branch", command: "git diff", reply: "High: the writer drops long rows." };
    const again = {
      prompt: "review again",
      command: "git diff",
      reply: "**Findings**\n\nNo findings.\n\nRisk: untested locales.",
    };
    expect(bullet("Result", review, again)).toBe("Result: “No findings.”");
  });

  describe.each([
    ["queued", false, true],
    ["typed after an interruption", "aborted", false],
  ])("after a remark that was %s", (_, ending, queued) => {
    const turns = [
      { ...EXPORT, reply: "Now the header:", ending },
      { prompt: "do we even need that?", queued, reply: EXPORT.reply },
    ];

    test("is the reply that closed the work", () => {
      expect(briefOf(...turns).slice(1, -1)).toEqual([`Result: “${EXPORT.reply}”`]);
    });

    test("goes when that remark is rewound", () => {
      const digest = digestOf(turns);
      digest.add({ kind: "rewind", fromTurn: 2, turn: 2 });
      expect(bulletsOf(digest, 2)).toEqual(["Asked: “Add a CSV export”", "Changed `a.ts`."]);
    });
  });

  test("is told from a report whose turn has no recorded end, but not from a word on the way", () => {
    const reported = briefOf({ ...EXPORT, reply: `${EXPORT.reply}\n\nTests pass.`, ending: false });
    expect(reported.slice(1)).toEqual([`Result: “${EXPORT.reply}”`, "Changed `a.ts`."]);
    expect(briefOf({ ...EXPORT, ending: false }).at(-1)).toBe("The last turn had not finished.");
  });

  test.each([
    ["This prevents torn rows on slow disks. The writer now locks its file.", "“The writer now locks its file.”"],
    ["Re-run the export and rows now stream. The writer now locks its file.", "“The writer now locks its file.”"],
    ["The writer raced with the reader on slow disks.\n\n**Fix:** lock the file first.", "“Fix: lock the file first.”"],
    ["Tidied the logger's imports. The CSV export now streams orders.", "“The CSV export now streams orders.”"],
    [
      "I changed the writer so it now:\n- **Streams rows** - no more buffer\n- **Quotes headers** - as the RFC says",
      "“I changed the writer so it now:” “Streams rows”, “Quotes headers”",
    ],
  ])("after edits and %j is %s", (reply, quoted) => {
    expect(bullet("Result", { ...EXPORT, prompt: "Stream the CSV export of orders", reply })).toBe(`Result: ${quoted}`);
  });

  test.each([
    ["Yes.\n\nThe queue lives in Redis.", "“Yes.” “The queue lives in Redis.”"],
    ["Sharp question. Found the relevant module. The queue lives in Redis.", "“The queue lives in Redis.”"],
    ["Several modules touch Redis directly.\n\n## Verdict: keep Redis", "“Verdict: keep Redis”"],
  ])("of a question answered with %j is %s", (reply, quoted) => {
    expect(bullet("Result", { prompt: "Do we need Redis?", reply })).toBe(`Result: ${quoted}`);
  });

  test("is still the recap in a stored digest", () => {
    const saved = JSON.parse(
      fs.readFileSync(new URL("../fixtures/stored/session-save/digest-recaps.json", import.meta.url)),
    );
    expect(bulletsOf(new Digest(saved), 1)[1]).toBe("Result: “Added a CSV export with streaming.”");
  });
});
