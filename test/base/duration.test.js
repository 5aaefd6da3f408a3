import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatDuration, parseDuration } from "../../src/base/duration.ts";

describe("a duration", () => {
  it.each([
    ["500ms", 500],
    ["90s", 90_000],
    ["1h30m", 5_400_000],
    ["2d", 172_800_000],
    [" 1.5H ", 5_400_000],
  ])("%j is %i ms", (text, ms) => {
    expect(parseDuration(text)).toBe(ms);
  });

  it.each(["", "5", "-1s", "1h30", "s", "1e3s", "1,5h", "10 minutes", "1y"])("is not %j", (text) => {
    expect(parseDuration(text)).toBeUndefined();
  });

  it("is read from any text as a whole number of milliseconds, or not at all", () => {
    const texts = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(..."0159. dhms-") }));
    const isSane = (ms) => ms === undefined || (Number.isInteger(ms) && ms >= 0);
    fc.assert(
      fc.property(texts, (text) => isSane(parseDuration(text))),
      { seed: 1, numRuns: 5000 },
    );
    for (const unit of ["1", "1 ", "1.", "1s"]) expect(parseDuration(`${unit.repeat(1_000_000)}x`)).toBeUndefined();
  });

  it("reads back from its own format, short by less than a tenth", () => {
    const property = fc.property(fc.integer({ min: 1, max: 2 ** 40 }), (ms) => {
      const read = parseDuration(formatDuration(ms));
      return read <= ms && read > ms * 0.9;
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
