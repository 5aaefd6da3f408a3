import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Condenser } from "../../src/model/condense.ts";

function condense(pieces, maxChars) {
  const condenser = new Condenser(maxChars);
  for (const piece of pieces) condenser.add(piece);
  return condenser.text();
}

describe("condensing", () => {
  it("changes nothing that fits", () => {
    expect(condense(["a".repeat(995), "bcd"], 1000)).toBe(`${"a".repeat(995)}\n\nbcd`);
  });

  it("keeps the start, the end and something of every tenth of a long session, in order", () => {
    const text = condense(Array.from({ length: 100_000 }, (_, index) => `Message ${index}: ${"word ".repeat(30)}`));
    const kept = [...text.matchAll(/Message (\d+)/g)].map(([, index]) => Number(index));
    expect(kept).toEqual(kept.toSorted((a, b) => a - b));
    expect([kept.slice(0, 2), kept.slice(-2)]).toEqual([
      [0, 1],
      [99_998, 99_999],
    ]);
    expect(new Set(kept.map((index) => Math.floor(index / 10_000))).size).toBe(10);
    expect(text).toContain("[…]");
  });

  it("never exceeds its size, splits a character, or loses the first and last words", () => {
    const pieces = fc.array(
      fc.nat(3000).map((length) => "🙂".repeat(length)),
      { maxLength: 200, size: "max" },
    );
    const property = fc.property(pieces, fc.integer({ min: 400, max: 20_000 }), (middle, maxChars) => {
      const text = condense([`First ${middle[0]}`, ...middle, `${middle[1]} last`], maxChars);
      expect(text.length).toBeLessThanOrEqual(maxChars);
      expect(text).toMatch(/^First[^\ufffd\p{Surrogate}]*last$/u);
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});
