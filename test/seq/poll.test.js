import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { primaryExecutable } from "../../src/base/shell.ts";
import { sessionAtPath } from "../../src/catalog/list.ts";
import { Newest } from "../../src/seq/query.ts";
import { followTrail } from "../../src/seq/trail.ts";
import { makeHome } from "../support/home.js";
import { EXPECTED, RECORDED } from "../support/sessions.js";

describe("following a transcript", () => {
  const busy = EXPECTED.filter(({ scenario }) => /^(tools|worker)-/.test(scenario));

  it.each(busy)("reports each event of $tool $version $scenario once, however it grows", ({ files: [name] }) => {
    const bytes = fs.readFileSync(path.join(RECORDED, name));
    const file = makeHome().write(name, bytes);
    const ref = sessionAtPath(file, []);
    const whole = [];
    followTrail(ref, undefined, (evidence) => whole.push(evidence));

    const steps = fc.array(fc.tuple(fc.nat(bytes.length), fc.boolean()), { maxLength: 6 });
    const growing = fc.property(steps, (cuts) => {
      const seen = [];
      let trail;
      for (const [length, losesBookmark] of [...cuts.sort(([a], [b]) => a - b), [bytes.length, false]]) {
        fs.writeFileSync(file, bytes.subarray(0, length));
        const from = trail && losesBookmark ? { ...trail, bookmark: {} } : trail;
        trail = JSON.parse(JSON.stringify(followTrail(ref, from, (evidence) => seen.push(evidence)).trail));
      }
      expect(seen).toEqual(whole);
    });
    fc.assert(growing, { seed: 5, numRuns: 15 });
  });
});

describe("Newest", () => {
  it("keeps what sorting everything would", () => {
    const sameAsSorting = fc.property(
      fc.array(fc.nat(50), { maxLength: 60 }),
      fc.integer({ min: 1, max: 9 }),
      (ranks, limit) => {
        const items = ranks.map((rank, order) => ({ rank, order }));
        const newest = new Newest(limit, ({ rank }) => rank);
        for (const item of items) newest.add(item);
        expect(newest.oldestFirst()).toEqual(items.toSorted((a, b) => a.rank - b.rank).slice(-limit));
      },
    );
    fc.assert(sameAsSorting, { seed: 5 });
  });
});

describe("a command's executable", () => {
  it.each([
    ["git status", "git"],
    ["A='b c' env -i /usr/bin/make all", "make"],
    ['"/opt/my tools/run" now', "run"],
    ["# first look\nif grep -q x y; then :; fi", "grep"],
    ["(npm test)", "npm"],
    ["  ", undefined],
  ])("of %j is %s", (command, executable) => expect(primaryExecutable(command)).toBe(executable));

  it("is never a path, whatever the text", () => {
    const shellish = fc.string({ unit: fc.constantFrom(..."ab/'\"=;#( \n\\"), size: "large" });
    fc.assert(
      fc.property(shellish, (command) => !primaryExecutable(command)?.includes("/")),
      { seed: 5 },
    );
  });
});
