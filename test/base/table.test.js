import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test, vi } from "vitest";
import { displayWidth, formatTable } from "../../src/base/table.ts";
import { ago } from "../../src/base/time.ts";

test("the characters that are measured without the library have the width that it gives", () => {
  const characters = Array.from({ length: 0x3000 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((one) => displayWidth(one) !== stringWidth(one))).toEqual([]);
});

test("a table fits any terminal, and is whole when piped", () => {
  const rows = fc.array(
    fc.array(fc.stringMatching(/^[a-z]{1,300}$/, { size: "max" }), { minLength: 14, maxLength: 14 }),
    { minLength: 1, maxLength: 4 },
  );
  const fits = fc.property(rows, fc.integer({ min: 20, max: 200 }), (cells, width) => {
    expect(Math.max(...formatTable(cells, { width }).map((line) => line.length))).toBeLessThanOrEqual(width);
    expect(formatTable(cells, { width: Number.POSITIVE_INFINITY }).map((line) => line.split(/ +/))).toEqual(cells);
  });
  fc.assert(fits, { seed: 3, numRuns: 40 });
});

test("wide characters count twice, and columns that are left out are named", () => {
  expect(formatTable([["id", "插件插件插件插件插件插件"]], { width: 20 })).toEqual(["id  插件插件插件插…"]);
  expect(formatTable([Array(5).fill("twelve-chars")], { width: 45 }).at(-1)).toBe(
    "2 more columns in --json, or when piped.",
  );
});

test.each(["👨‍👩‍👧", "❤️", "🇯🇵", "￥", "ｱｲ"])("%s takes two columns", (cell) => {
  expect(
    formatTable([
      [cell, "x"],
      ["ab", "y"],
    ]),
  ).toEqual([`${cell}  x`, "ab  y"]);
});

test("a message wraps under its column, and loses nothing", () => {
  expect(formatTable([["job", "the disk is full; free some space"]], { width: 24, wrap: true })).toEqual([
    "job  the disk is full;",
    "     free some space",
  ]);
});

test("ago gives a date for what is old", () => {
  vi.useFakeTimers({ now: new Date(2026, 5, 20, 12) });
  const texts = [10, 300, 7300, 3 * 86400, 40 * 86400].map((seconds) => ago(Date.now() - seconds * 1000));
  expect(texts).toEqual(["just now", "5m ago", "2h ago", "3d ago", "on 2026-05-11"]);
});
