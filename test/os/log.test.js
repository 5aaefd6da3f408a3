import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { MAX_LOG_FILE_BYTES, openLog, readLog } from "../../src/os/log.ts";
import { makeHome } from "../support/home.js";

describe("a log", () => {
  it("stays within its size, and keeps the newest lines in order", async () => {
    const { dir, at } = makeHome();
    const log = await openLog(dir);
    for (let line = 0; line < 2000; line++) log.write("info", `${line} ${"x".repeat(3000)}`);
    const bytes = fs.readdirSync(dir).reduce((sum, name) => sum + fs.statSync(at(name)).size, 0);
    expect(bytes).toBeLessThan(2.1 * MAX_LOG_FILE_BYTES);
    const numbers = readLog(dir, 330).map(({ message }) => Number.parseInt(message, 10));
    expect(numbers).toEqual(Array.from({ length: 330 }, (_, index) => 1670 + index));
  });

  it("drops old days, and nothing else", async () => {
    const home = makeHome();
    for (const name of ["2020-01-01.jsonl", "2020-01-01.old.jsonl", "mine.txt"]) home.write(name, "");
    (await openLog(home.dir)).write("info", "today");
    expect(fs.readdirSync(home.dir).filter((name) => /2020|mine/.test(name))).toEqual(["mine.txt"]);
  });

  it("loses only a torn line, and never throws where it cannot write", async () => {
    const home = makeHome();
    const file = home.write(
      "2020-01-01.jsonl",
      '{"level":"in\n{"version":1,"level":"warn","time":"2020-01-01T00:00:00Z","message":"whole"}\n',
    );
    (await openLog(`${file}/logs`)).write("info", "nowhere");
    expect(readLog(home.dir, 10)).toMatchObject([{ message: "whole" }]);
  });
});
