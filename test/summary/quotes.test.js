import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor, forSession } from "../../src/redact/redactor.ts";
import { Digest } from "../../src/summary/digest.ts";
import { renderDigest } from "../../src/summary/digest-bullets.ts";
import { titleOf } from "../../src/summary/title.ts";
import { workOf } from "../../src/summary/work.ts";
import { withRandomValues } from "../support/secrets.js";

const SECRET = withRandomValues("{random 36}");
const PHRASES =
  `Hey Claude,|can you please|could we|ok so|I'd like to|let's|fix|these|add a retry to|the importer|it|me|thanks
  |Perfect!|I've successfully|moved|now|All tests pass|Here's a summary|No|I couldn't|Next:|because|so that|e.g.|\`parse()\`
  |**bold words**|[the guide](docs/guide.md)|src/queue.ts|v1.2|181|✅|キャッシュを直して|größer|TypeError: cart is undefined
  |ghp_${SECRET}|${"and one more long clause, ".repeat(9)}`.split(/\s*\|/);
const JOINTS = [
  " ",
  " ",
  " ",
  " ",
  ", ",
  ". ",
  "? ",
  ":\n- ",
  "\n- ",
  "\n1. ",
  "\n\n",
  "\n\n## ",
  "\n```\ncode\n```\n",
];

const message = fc
  .array(fc.tuple(fc.constantFrom(...PHRASES), fc.constantFrom(...JOINTS)), { minLength: 1, maxLength: 14 })
  .map((pairs) => pairs.flat().join("").trim());
const turn = fc.record({ prompt: message, edits: fc.nat(3), reply: message, recap: fc.option(message, { freq: 2 }) });
const sessions = fc.array(turn, { minLength: 1, maxLength: 5 });

function eventsOf({ prompt, edits, reply, recap }, index) {
  const edit = [
    { kind: "tool-call", id: "a", toolKind: "edit", files: ["/app/a.ts"] },
    { kind: "tool-result", id: "a", outcome: "ok" },
  ];
  return [
    { kind: "prompt", text: prompt },
    ...Array(edits).fill(edit).flat(),
    { kind: "reply", text: reply },
    { kind: "turn-end", outcome: "complete" },
    ...(recap ? [{ kind: "reply", form: "recap", text: recap }] : []),
  ].map((event) => ({ ...event, turn: index + 1 }));
}

/** With `isResumed`, the digest is stored and read back after each turn. */
function summarise(turns, isResumed) {
  const redact = forSession(createRedactor());
  let digest = new Digest();
  for (const events of turns.map(eventsOf)) {
    for (const event of events) digest.add(event);
    if (isResumed) digest = new Digest(JSON.parse(JSON.stringify(digest.settle(redact))));
  }
  const facts = { cwd: "/app", directories: [], turns: turns.length };
  return { ...titleOf(facts, digest.state, redact), bullets: renderDigest(workOf(digest.state, facts, redact), facts) };
}

/** The words that a reader sees, without case, punctuation and the targets of links. */
const wordsOf = (text) =>
  ` ${(
    text
      .replaceAll("(docs/guide.md)", "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join(" ")} `;

test("whatever a digest quotes was said, word for word and by that speaker, after redaction", () => {
  const redact = createRedactor();
  let quotes = 0;
  const property = fc.property(sessions, (turns) => {
    const { title, bullets } = summarise(turns, false);
    expect([title, ...bullets].join()).not.toContain(SECRET.slice(0, 6));
    for (const bullet of bullets) {
      const isUsers = /^(?:Then a|A)sked/.test(bullet);
      const said = turns.flatMap(({ prompt, reply, recap }) => (isUsers ? [prompt] : [reply, recap ?? ""]));
      for (const [, quoted] of bullet.matchAll(/“(.*?)”/g)) {
        quotes++;
        expect(said.map((text) => wordsOf(redact(text))).join("\n"), bullet).toContain(wordsOf(quoted));
      }
    }
  });
  fc.assert(property, { seed: 25, numRuns: 600 });
  expect(quotes).toBeGreaterThan(1200);
});

test("a digest that was stored on the way gives the same title and brief", () => {
  // A secret is one long word before redaction and none after it, which may tip a choice.
  const plain = sessions.filter((turns) => !JSON.stringify(turns).includes(SECRET));
  const property = fc.property(plain, (turns) => {
    expect(summarise(turns, true)).toEqual(summarise(turns, false));
  });
  fc.assert(property, { seed: 25, numRuns: 200 });
});

test.each(["1", "a ", "**", "/1", "["])("a message of nothing but %j still gives a short title and brief", (unit) => {
  const text = `${unit.repeat(100_000)}?`;
  const { title, bullets } = summarise([{ prompt: text, edits: 1, reply: text }], false);
  expect([title, ...bullets].join().length).toBeLessThan(3000);
});
