import { describe, expect, test } from "vitest";
import { createRedactor } from "../../src/redact/redactor.ts";
import { fileNamer, projectOf } from "../../src/sessions/project.ts";
import { titleOf } from "../../src/summary/title.ts";
import { makeHome } from "../support/home.js";
import { createSaver } from "../support/notes.js";
import { ClaudeTranscript } from "../support/transcripts.js";

describe("a session's title", () => {
  test.each([
    [["Hey Claude, can you please add a health check?"], "Add a health check"],
    [["[Image #1] Could you make the header sticky, thanks"], "Make the header sticky"],
    [["hi", "!git status", "Why is the build red?"], "Why is the build red?"],
    [["!cargo clippy"], "Run cargo clippy"],
    [["/security-review"], "Security review"],
    [["Implement the following plan:\n\n# Plan: Move uploads to S3\n\n## Context"], "Move uploads to S3"],
    [["```\nTypeError: x is undefined\n```\nFix the crash on empty carts"], "Fix the crash on empty carts"],
    [["ログイン画面のバグを直してください。再現手順は以下です。"], "ログイン画面のバグを直してください"],
    [
      ["I get this:\n\nTypeError: cart is undefined\n    at total (a.js:1:2)\n\nany idea?"],
      "TypeError: cart is undefined",
    ],
    [["the tests are red on main, can you take a look?"], "The tests are red on main"],
    [["review https://example.com/acme/shop/pull/482"], "Review PR 482"],
    [["In src/profile.tsx, change the avatar's size limit"], "In src/profile.tsx, change the avatar's size limit"],
    [["[BUG] Login does nothing on Safari"], "[BUG] Login does nothing on Safari"],
    [["# Context\n\nWe run a shop.\n\n# Task\n\nAdd coupons to checkout."], "Add coupons to checkout"],
    [["Read NOTES.md first. Then add pagination to /orders."], "Add pagination to /orders"],
    [["Here is the reviewer's feedback:\n\nThe retry loop never ends.\n\nPlease fix."], "The retry loop never ends"],
    [["debug this\n\npanic: index out of range\n\ngoroutine 1"], "panic: index out of range"],
    [
      ["Review the changes. This is a rewrite of the importer."],
      "Review the changes: This is a rewrite of the importer",
    ],
    [["## Background\nInvoices are late.\n\n## Requirements\n- Bill in parallel"], "Bill in parallel"],
    [["Low Severity\n\nThe pool leaks a socket on timeout."], "The pool leaks a socket on timeout"],
    [["um so can you lazy load the billing tab"], "Lazy load the billing tab"],
    [["the cart page crashes\n\nTypeError: x is null"], "The cart page crashes: TypeError: x is null"],
    [
      ["$ shop \\\n  https://a.test/x\nerror: pay: charge: dial: host name not resolved\nexit status 1"],
      "Host name not resolved",
    ],
    [["shop pay --now\nerror: card was declined\ncan we print the bank's reason"], "Can we print the bank's reason"],
    [["Nightly mails stop with this: 2026/01/02 03:04:05 WARN queue=mail depth=9000"], "Nightly mails stop with this"],
    [
      [
        "Let the importer skip rows with no date and list them at the end of its run, because finance keeps sending us sheets with blank lines",
      ],
      "Let the importer skip rows with no date and list them at the end of its run",
    ],
    [
      ["Profile the invoice export, I suspect the date parser but have not measured anything on real data"],
      "Profile the invoice export",
    ],
    [
      ["When the invoice export runs past midnight on the billing host, I get two files for one day"],
      "When the invoice export runs past midnight on the billing host, I get two files for one day",
    ],
    [["/tmp is full again"], "/tmp is full again"],
    [["[Image #1]"], "Untitled Session"],
    [["Implement the following plan:\n\n# Plan tokens per model"], "Plan tokens per model"],
    [["An earlier agent wrote the plan below. Implement the plan.\n\n# Move billing"], "Move billing"],
    [["# Bug report\n\nSaving twice sends the form twice."], "Saving twice sends the form twice"],
    [["Context: we run on k8s.\nTask: add a readiness probe"], "Add a readiness probe"],
    [["# Refactor\n\nSplit the parser in two."], "Split the parser in two"],
    [["![shot](https://example.com/a.png) the header overlaps"], "The header overlaps"],
    [["Why is this failing?\n\nFAILED test_cart.py::test_total"], "FAILED test_cart.py::test_total"],
    [["Next.js runs out of memory"], "Next.js runs out of memory"],
    [["First name is not saved"], "First name is not saved"],
    [["So geht der Login nicht"], "So geht der Login nicht"],
    [["Hola! Necesito paginación en la lista."], "Necesito paginación en la lista"],
    [["Can you help me? My container exits at once."], "My container exits at once"],
    [["You are in a worktree. Do not push. Your task: index the orders."], "Index the orders"],
    [["A few changes:\n- bump node\n- drop the polyfills"], "A few changes: bump node; drop the polyfills"],
    [["Read docs/handoff.md and continue"], "Read docs/handoff.md and continue"],
    [["/tools:review-pr 12", "and now merge it"], "Review PR 12"],
    [["$skill-creator make a skill for release notes"], "Make a skill for release notes"],
    [["'/tmp/Screenshot at 10.11.png' the sidebar is too wide"], "The sidebar is too wide"],
    [["$ npm run build\nsrc/a.ts(3,1): error TS2304: no name foo"], "Error TS2304: no name foo"],
  ])("after %j is %j", (prompts, title) => {
    expect(titleOf({}, { opening: prompts, commits: [], files: [] }, createRedactor()).title).toBe(title);
  });

  const commits = [{ subject: "Round coupons down" }];
  const files = [
    ["/app/a.ts", 1],
    ["/app/coupon.ts", 3],
  ];
  test.each([
    [["Fix these"], "main", { commits, files }, "Fix these – Round coupons down"],
    [
      ["Check the latest changes and tell me what you think should happen with all of them"],
      "sam/coupons",
      {},
      "Check the latest changes – sam/coupons",
    ],
    [["181"], "sam/coupons", { files }, "181 – sam/coupons"],
    [["Discuss"], "main", { files }, "Discuss – coupon.ts"],
    [["Discuss", "Should coupons stack?"], "main", {}, "Should coupons stack?"],
    [["Fix the login"], "sam/coupons", { commits, files }, "Fix the login"],
    [
      ["Do another script that would\n- list stale coupons\n- mail their owners"],
      "main",
      {},
      "Do another script that would: list stale coupons; mail their owners",
    ],
  ])("after %j on %s gains what the request lacks", (opening, branch, work, title) => {
    expect(titleOf({ branch }, { opening, commits: [], files: [], ...work }, createRedactor()).title).toBe(title);
  });

  test("is whole in the note and cut in the file's name", async () => {
    const home = makeHome();
    const title =
      "Move the nightly export of invoices to the billing queue, so that a slow customer cannot block the rest";
    const { id } = new ClaudeTranscript(home).prompt(`${title}.`).reply("Moved.");
    const { save, note } = createSaver(home);
    await save();
    expect(note().properties).toMatchObject({ session: title, aliases: [title] });
    expect(note().stem).toBe(`2026-03-01 Move the nightly export of invoices to the billing queue ${id.slice(-8)}`);
  });

  test("follows the work, while the note keeps its name and a title that the user typed", async () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("Fix these").reply("Which?");
    const { save, note } = createSaver(home);
    await save();
    const { name } = note();
    session.prompt("go on").tool("Edit", { file_path: "/home/dev/app/coupon.ts" }).reply("Fixed.");
    await save();
    expect([note().name, note().properties.session]).toEqual([name, "Fix these – coupon.ts"]);
    note().edit((text) => text.replace(/^session: .*/m, "session: Fix"));
    session.prompt("commit").tool("Bash", { command: "git commit -m 'Round coupons down'" }).reply("Committed.");
    await save();
    expect([note().name, note().properties.session]).toEqual([name, "Fix"]);
  });

  test("comes from a summary in a later file, as an alias once the note has its name", async () => {
    const home = makeHome();
    const uuid = "bbbbbbbb-0000-4000-8000-000000000001";
    const { id } = new ClaudeTranscript(home).prompt("Please fix the login").reply("Fixed it.", { uuid });
    const { save, notes } = createSaver(home);
    await save();
    new ClaudeTranscript(home, { start: "2026-03-02T09:00:00Z" })
      .raw({ type: "summary", summary: "Session cookie expiry", leafUuid: uuid })
      .prompt("Write the docs");
    await save();
    expect(notes()).toMatchObject([
      {
        stem: `2026-03-01 Fix the login ${id.slice(-8)}`,
        properties: { session: "Session cookie expiry", aliases: ["Session cookie expiry"] },
      },
      { properties: { session: "Write the docs" } },
    ]);
  });
});

describe("a session's project", () => {
  test("is the repository, from a subfolder and from a worktree", () => {
    const home = makeHome();
    home.write("shop/.git/HEAD", "");
    home.write("brave-fox/.git", `gitdir: ${home.at("shop/.git/worktrees/brave-fox")}\n`);
    expect(projectOf({ cwd: home.at("shop/web/app") })).toEqual({ name: "shop", root: home.at("shop") });
    expect(projectOf({ cwd: home.at("brave-fox/web") })).toEqual({ name: "shop", root: home.at("brave-fox") });
  });

  test.each([
    ["shop/.worktrees/sam/fix", "shop/.worktrees/sam/fix"],
    ["shop/.worktrees/sam/fix/src", "shop/.worktrees/sam/fix"],
    ["shop/.claude/worktrees/fox", "shop/.claude/worktrees/fox"],
    ["shop", "shop/.claude/worktrees/fox"],
    ["shop-worktrees/team/sam/fix", "shop-worktrees/team/sam/fix"],
  ])("names files from the top of a removed worktree, in %s and with the repository still there", (cwd, top) => {
    const home = makeHome();
    home.write("shop/.git/HEAD", "");
    const nameOf = fileNamer({ cwd: home.at(cwd), directories: [] }, (text) => text);
    expect(nameOf(home.at(top, "src/coupon.ts"))).toBe("src/coupon.ts");
  });

  test.each([
    ["/Users/dev/code/shop/.claude/worktrees/brave-fox/src", "shop"],
    ["/Users/dev/.codex/worktrees/a1b2/shop", "shop"],
    ["/Users/dev/code/shop/src", "shop"],
    ["/Users/dev/notes", "notes"],
  ])("of the vanished folder %s is %s", (cwd, name) => {
    expect(projectOf({ cwd }).name).toBe(name);
  });
});
