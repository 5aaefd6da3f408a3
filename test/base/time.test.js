import { expect, it, vi } from "vitest";
import { parseTime } from "../../src/base/time.ts";

it.each([
  ["today", "start", "2026-03-09T04:00:00.000Z"],
  [" Yesterday ", "start", "2026-03-08T05:00:00.000Z"],
  ["yesterday", "end", "2026-03-09T03:59:59.999Z"],
  ["1w", "start", "2026-03-02T04:30:00.000Z"],
])("%j has its %s at %s, just after a day of 23 hours", (text, edge, expected) => {
  vi.stubEnv("TZ", "America/New_York");
  vi.setSystemTime("2026-03-09T04:30:00Z");
  expect(new Date(parseTime(text, edge)).toISOString()).toBe(expected);
});
