import { expect, it, vi } from "vitest";
import { remembering } from "../../src/base/remember.ts";

it("computes a repeated text once, even if it has no result", () => {
  const compute = vi.fn((text) => (text === "none" ? undefined : text.length));
  const lengthOf = remembering(compute);
  expect(["ab", "none", "ab", "none"].map(lengthOf)).toEqual([2, undefined, 2, undefined]);
  expect(compute.mock.calls).toEqual([["ab"], ["none"]]);
});

it("keeps neither a long text nor an endless number of short ones", () => {
  const compute = vi.fn((text) => text.length);
  const lengthOf = remembering(compute, 5);
  const others = Array.from({ length: 10_000 }, (_, number) => String(number));
  for (const text of ["too long", "too long", "short", ...others, "short"]) lengthOf(text);
  expect(compute).toHaveBeenCalledTimes(others.length + 4);
});
