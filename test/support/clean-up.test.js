import fs from "node:fs";
import { afterAll, expect, test, vi } from "vitest";

const surroundings = () => [process.env.PATH, fs.fsyncSync, Date];
const before = surroundings();

test("a file's last test may change variables, functions and the clock, and leaves none to the next file", () => {
  vi.stubEnv("PATH", "/nowhere");
  vi.spyOn(fs, "fsyncSync");
  vi.setSystemTime(0);
  expect(surroundings().filter((value, index) => value === before[index])).toEqual([]);
});

afterAll(() => expect(surroundings()).toEqual(before));
