import fs from "node:fs";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { parseLocks, parseStat } from "../../../src/os/processes/proc.ts";
import { readProcessTable } from "../../../src/os/processes/table.ts";
import { makeHome, until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTable } from "../../support/tmux/process-table.js";

describe("/proc's text", () => {
  it("is read past any name that a process gives itself", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(..."() S1\n") }), (name) => {
        const stat = `42 (${name}) T 7 42 7 34816 42 0 0 0 0 0 3 4 0 0 20 0 1 0 500 0`;
        expect(parseStat(stat, 1000)).toEqual({
          pid: 42,
          parentPid: 7,
          foreground: true,
          state: "stopped",
          startMs: 6000,
          startTicks: "500",
          cpuMs: 70,
        });
      }),
      { seed: 1 },
    );
  });

  it("gives nothing for a zombie, or for a process that has gone", () => {
    expect(parseStat("42 (a) Z 7 42 7 0 -1 0 0 0 0 0 3 4 0 0 20 0 1 0 500 0", 0)).toBeUndefined();
    expect(parseStat("", 0)).toBeUndefined();
  });

  it("names those who hold a lock, not those who wait for it", () => {
    const text = `1: FLOCK  ADVISORY  WRITE 91 fe:01:1234 0 EOF
1: -> FLOCK  ADVISORY  WRITE 92 fe:01:1234 0 EOF
2: POSIX  ADVISORY  READ 93 00:2a:99 128 128\n`;
    expect(parseLocks(text)).toEqual(new Map([["254:1:1234", 91]]));
  });

  it("may make a table that loops", () => {
    const table = makeTable([
      { pid: 2, parentPid: 3, argv: [] },
      { pid: 3, parentPid: 2, argv: [] },
    ]);
    expect([table.lineage(2).length, table.family(2).length]).toEqual([2, 2]);
  });
});

describeNeeding(["linux", "flock"], "the process table from /proc", () => {
  it("has a process's very arguments, directory, variables, files and locks", async () => {
    const home = makeHome();
    const [held, free] = [home.write("held", ""), home.write("free", "")];
    const argv = ["flock", held, "sh", "-c", "read x", "", "a b\né"];
    const child = execa(argv[0], argv.slice(1), { cwd: home.dir, env: { ODD: "a=b c" }, reject: false });
    onTestFinished(() => child.stdin.end());
    const { backend } = await readProcessTable();
    await until(() => backend.lockHolders([held]).size > 0);

    const entry = (await readProcessTable()).get(child.pid);
    expect(entry).toMatchObject({ argv, parentPid: process.pid });
    expect(Math.abs(entry.startMs - fs.statSync(held).mtimeMs)).toBeLessThan(60_000);
    expect(backend.lockHolders([held, free])).toEqual(new Map([[held, child.pid]]));
    expect((await backend.inspect([child.pid])).get(child.pid)).toMatchObject({
      cwd: home.dir,
      environment: { ODD: "a=b c" },
      openFiles: expect.arrayContaining([held]),
    });
  });
});

it("sees the new arguments of a process that has become another program since the last table", async () => {
  const child = execa("sh", ["-c", "read -r line; exec sh -c 'read -r line' second", "first"], { reject: false });
  onTestFinished(() => child.kill());
  const lastWord = async () => (await readProcessTable()).get(child.pid)?.argv.at(-1);
  await until(async () => (await lastWord()) === "first");
  expect(await lastWord()).toBe("first");
  child.stdin.write("\n");
  await until(async () => (await lastWord()) === "second");
});
