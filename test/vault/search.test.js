import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRedactor } from "../../src/redact/redactor.ts";
import { inertMarkdown, literalText } from "../../src/vault/inert.ts";
import { NoteText, readText } from "../../src/vault/search/hits.ts";
import { parseQuery } from "../../src/vault/search/query.ts";
import { rankNotes } from "../../src/vault/search/rank.ts";
import { findRanges, findSnippet } from "../../src/vault/search/snippet.ts";
import { toBytes } from "../../src/vault/search/terms.ts";
import { makeHome } from "../support/home.js";
import { hostileLine } from "../support/hostile-text.js";

const note = ({ title = "One", properties = "", brief = "Two.", prompt = "Three", reply = "Four", below = "" } = {}) =>
  `---\nsession: ${title}\nsession_id: s1\ncwd: /home/user/app\ntokens:\n  output: 1\ntags:\n  - Claude-session\n  - keeper\nresume: claude --resume s1\nbrief: digest\n${properties}---\n\n` +
  `## Executive Brief\n\n- ${brief}\n\n---\n\n## Session Transcript\n\n**User**\n\n${prompt}\n\n---\n\n**Claude**\n\n${reply}\n${below}`;

const compileTerms = (words) => parseQuery(words).map(({ exact }) => exact);
const snippetOf = (text, words, chars = 60) =>
  findSnippet([new NoteText(toBytes(text))], compileTerms(words), { redact: createRedactor(), chars });
const holds = (text, word) => snippetOf(text, [word]) !== "";

/** Near matches are marked with `~`. */
async function rank(texts, words, options) {
  const home = makeHome();
  const filesOf = (name) => [texts[name]].flat().map((text, part) => home.write(`${name}${part}.md`, text));
  const textsOf = (name) => filesOf(name).map((file) => readText(file, expect.unreachable));
  const ranking = { ids: Object.keys(texts), terms: parseQuery(words, options), textsOf, limit: 10, ...options };
  const { best } = await rankNotes({ ...ranking, isWanted: () => true, pause() {} });
  return best.map(({ id, isFull }) => (isFull ? id : `~${id}`));
}

describe("a term", () => {
  it.each([
    ["useSessionRetryQueue()", "retryqueue"],
    ["这个插件很好", "插件"],
    ["ÉCOLE Привет ΟΔΟΣ", "école привет οδος"],
    ["cafe\u0301", "café"],
    ["it’s done", "it's"],
    ["the **zip** `error`\n> again", "the zip error again"],
    ["a ==marked== word", "a marked word"],
    ["这个**插件**很==好==", "个插件很好"],
    ["call `close()`, then `zip`'s end", "close(), then zip's"],
    ["插件\u3000错误 10\u202fkB", "插件\u3000错误 10 kB"],
    ["Array<string> in [[notes]] for #tag", "Array<string> in [[notes]] for #tag"],
    ["see https://a.example/<b> and <%= x %>", "a.example/<b> and <%= x"],
    ["`* * * * * /usr/bin/backup`", "* * * * * /usr/bin/backup"],
    ["C:\\Users\\me", "c:\\users"],
  ])("is found in %j as %j", (reply, word) => {
    expect(holds(note({ reply: inertMarkdown(reply) }), word)).toBe(true);
  });

  it.each([
    ["abc", "a.c"],
    ["aaa", "a+"],
    ["error zip", "zip error"],
    [`${"*=".repeat(300)}y`, `${"*=".repeat(100)}x`],
    // These share bytes that Latin-1 takes for the two cases of one letter.
    ["🚀", "П"],
    [`${"\\".repeat(300)}y`, `${"\\".repeat(100)}x`],
  ])("is not found in %j as %j", (reply, word) => {
    expect(holds(note({ reply }), word)).toBe(false);
  });

  it.each(["* ", "_ ", "= ", "~ ", "` ", "> ", "* _ ", "\\*", "'’"])("rules out a long row of %j", (unit) => {
    const reply = [unit.repeat(200), unit.replace("\\", "\\\\").replace("’", "'").repeat(200)].join("\n");
    expect(holds(note({ reply }), `${unit.repeat(60)}x`)).toBe(false);
  });

  it("finds any text that a note shows as typed", () => {
    const property = fc.property(hostileLine, (line) => {
      fc.pre(literalText(line) !== "");
      expect(holds(note({ reply: `[→ Bash: ${literalText(line)}]` }), line), line).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each(["\n", "\r\n"])("is not found in what every note has, with %j line ends", (end) => {
    const text = note({ below: "\n---\n\nContinued in [[One (part 2)]].\n" }).replaceAll("\n", end);
    const fixed = ["session", "cwd", "output", "executive", "transcript", "user", "claude", "digest", "continued"];
    expect(fixed.filter((word) => holds(text, word))).toEqual([]);
    expect(["one", "two", "three", "four", "keeper"].filter((word) => !holds(text, word))).toEqual([]);
  });

  it("is found in the user's own property, but not in its name", () => {
    const text = note({ title: "'It''s odd'", properties: "client:\n  - Acme\n" });
    expect(["acme", "client", "it's odd"].map((word) => holds(text, word))).toEqual([true, false, true]);
  });

  it("is not found in the session's cost", () => {
    expect(holds(note({ properties: "cost_usd: 0.4041\n" }), "404")).toBe(false);
  });

  it("is found in the id only if it is too long to be a word", () => {
    const text = note().replace("session_id: s1", "session_id: 0bad4631-906a");
    expect(["bad", "0bad4631"].map((word) => holds(text, word))).toEqual([false, true]);
  });

  it.each([[[" "]], [["x".repeat(501)]]])("is refused if it is empty or huge", (words) => {
    expect(() => compileTerms(words)).toThrow(/nothing to search for|limit of 500/);
  });
});

describe("ranking", () => {
  it("goes by title, brief, prompt, how often, and whole words", async () => {
    const texts = {
      inside: note({ title: "Gzipped" }),
      once: note({ reply: "zip" }),
      often: note({ reply: "zip ".repeat(50) }),
      prompt: note({ prompt: "zip" }),
      none: note(),
      brief: note({ brief: "zip" }),
      title: note({ title: "zip" }),
    };
    expect(await rank(texts, ["zip"])).toEqual(["title", "brief", "prompt", "often", "once", "inside"]);
  });

  it("wants every word, in any of a note's files, however they were saved", async () => {
    const both = note({ prompt: "zip", reply: "érror" });
    const texts = {
      half: note({ reply: "zip" }),
      parts: [note({ reply: "zip" }), note({ reply: `${"long ".repeat(9000)}érror` })],
      marked: `\ufeff${both}`,
      wide: Buffer.from(`\ufeff${both}`, "utf16le"),
      empty: "",
    };
    expect((await rank(texts, ["zip", "érror"], { exact: true })).sort()).toEqual(["marked", "parts", "wide"]);
  });

  it.each([
    ["HttpAPIs", "httpapis"],
    ["testsuitetesting", "testing"],
    ["`dry`-run", "dry-run"],
  ])("takes %j for a full match of %j, as an exact search does", async (reply, word) => {
    for (const exact of [true, false]) expect(await rank({ a: note({ reply }) }, [word], { exact })).toEqual(["a"]);
  });

  it("prefers words that stand together", async () => {
    const pad = "pad ".repeat(200);
    const texts = { apart: note({ reply: `zip ${pad} error` }), together: note({ reply: `zip error ${pad}` }) };
    expect(await rank(texts, ["zip", "error"])).toEqual(["together", "apart"]);
  });

  it("finds the best of more notes than are read closely", async () => {
    const texts = Object.fromEntries(Array.from({ length: 120 }, (_, at) => [`n${at}`, note({ reply: "zip" })]));
    expect(await rank({ ...texts, last: note({ title: "zip" }) }, ["zip"], { limit: 1 })).toEqual(["last"]);
  });
});

describe("a near match", () => {
  const texts = {
    wanted: note({ title: "Secrets Redaction for checkpoints", reply: "The User Agent has a retry. 插件安装失败" }),
    other: note({ reply: "The secretary was there, and why did we cargo" }),
  };

  it.each([
    ["other forms", "redacting secret checkpoint retries"],
    ["a wrong letter", "redoction"],
    ["a wrong first letter", "tedaction"],
    ["a missing letter", "checkponts"],
    ["a missing second letter", "ceckpoints"],
    ["an extra letter", "checkkpoints"],
    ["swapped letters", "rdeaction"],
    ["swapped first letters", "erdaction"],
    ["a typo in another form", "redcating"],
    ["a wrong word", "redaction banana"],
    ["a question", "why did we redact the checkpoints?"],
    ["other joints", "user-agent"],
    ["a sentence without spaces", "为什么插件失败"],
  ])("forgives %s, unless it is to be exact", async (_, query) => {
    expect(await rank(texts, query.split(" "))).toEqual(["~wanted"]);
    expect(await rank(texts, query.split(" "), { exact: true })).toEqual([]);
  });

  it.each(["rodoction", "cart", "the banana", "no-such-agent", "agent banana kiwi plum"])(
    "is not %j",
    async (query) => {
      expect(await rank(texts, query.split(" "))).toEqual([]);
    },
  );

  it("keeps a place beside long notes that hold every word of a question", async () => {
    const long = note({ reply: ["why", "did", "the", "zip", "fail"].join(" pad ".repeat(2000)) });
    const texts = { a: long, b: long, c: long, wanted: note({ title: "Zip fails" }) };
    expect(await rank(texts, "why did the zip fail".split(" "), { limit: 2 })).toEqual(["a", "~wanted"]);
  });

  it("follows every full match, and takes a phrase apart only if no note holds it", async () => {
    const both = { title: note({ title: "Errors of zip" }), reply: note({ reply: "zip errors, erroring" }) };
    expect(await rank(both, ["zip", "erroring"])).toEqual(["reply", "~title"]);
    expect(await rank(both, ["zip errors"])).toEqual(["reply"]);
    expect(await rank(both, ["errors zip"])).toEqual(["~title", "~reply"]);
  });
});

describe("a snippet", () => {
  it("shows the words together, as they read", () => {
    const reply = `A zip.\nAn error.\n\n- ${"pad ".repeat(30)}the **zip** of \\_\\_init\\_\\_ has an error ${"pad ".repeat(30)}`;
    expect(snippetOf(note({ title: "zip error", reply }), ["zip", "error"])).toBe(
      "…pad pad the zip of __init__ has an error pad pad pad pad…",
    );
  });

  it("keeps the match in sight where each character takes two columns", () => {
    expect(snippetOf(note({ reply: `${"很".repeat(50)}插件` }), ["插件"])).toBe(`…${"很".repeat(27)}插件`);
  });

  it("is the title as it reads, if nothing else matches", () => {
    expect(snippetOf(note({ title: "'Zip: it''s **odd**'" }), ["zip"])).toBe("Zip: it's **odd**");
  });

  it("holds no secret or control sequence that somebody typed into the note", () => {
    const below = `\nMine: \x1b[31mghp_${"aB3xK9".repeat(6)} opens the zip`;
    expect(snippetOf(note({ below }), ["zip"])).toBe("Mine: [redacted] opens the zip");
  });

  it("has its matches marked", () => {
    expect(findRanges("🚀 Zipped 插件", compileTerms(["zip", "件", "ippe"]))).toEqual([
      [3, 8],
      [11, 12],
    ]);
  });
});
