import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { oneLine } from "../../src/base/text.ts";
import { renderFrontmatter } from "../../src/vault/frontmatter.ts";
import { readNoteFacts } from "../../src/vault/note-facts.ts";
import { hostileLine } from "../support/hostile-text.js";

it("reads a title as we write it, and as a formatter may quote or fold it", () => {
  const titles = fc.array(fc.oneof(hostileLine, fc.string({ unit: "grapheme" })), { maxLength: 4 });
  const property = fc.property(titles, (words) => {
    const session = oneLine(words.join(" "));
    const styles = ["PLAIN", "QUOTE_SINGLE", "BLOCK_FOLDED"].map((defaultStringType) =>
      stringify({ session, minutes: 3 }, { defaultStringType, defaultKeyType: "PLAIN", lineWidth: 40 }),
    );
    const reformatted = styles.map((yaml) => `\ufeff---\n${yaml}---\n`.replaceAll("\n", "\r\n"));
    for (const head of [renderFrontmatter({ session, minutes: 3 }), ...reformatted])
      expect(readNoteFacts(head), head).toMatchObject({ title: session || undefined, numbers: { minutes: 3 } });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it("makes do with the properties of an older note", () => {
  const head = "---\ndate: 2026-03-01\ntime: 09:30:00 # local\ntokens:\n  output: 12\ntags:\n- Codex-session\n---\n";
  const startedMs = new Date(2026, 2, 1, 9, 30).getTime();
  expect(readNoteFacts(head)).toEqual({
    agent: "codex",
    startedMs,
    updatedMs: startedMs,
    numbers: { output_tokens: 12 },
    isUnderRecorded: false,
  });
});
