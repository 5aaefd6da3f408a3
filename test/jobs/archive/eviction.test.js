import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { inheritFromForks, planEviction } from "../../../jobs/archive/eviction.ts";
import { describeState } from "../../../src/archive/state.ts";
import { makeHome } from "../../support/home.js";
import { ClaudeTranscript } from "../../support/transcripts.js";
import { createArchiver, readTree, setAge } from "./archiver.js";

const sum = (parts) => parts.reduce((total, { bytes }) => total + bytes, 0);

function makeCase(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const copies = Array.from({ length: 1 + below(9) }, (_, index) => {
    const bytes = 1 + below(below(4) === 0 ? 200 : 40);
    const parents = index > 0 && below(5) === 0 ? [`s${below(index)}`] : [];
    const supersededBytes = below(3) === 0 ? below(bytes) : 0;
    return { id: `s${index}`, bytes, supersededBytes, isOnly: below(2) === 0, saidMs: below(1000) * 10, parents };
  });
  return { copies, maxSize: 1 + below(250), wanted: below(2) === 0 ? copies[below(copies.length)].id : undefined };
}

it("the plan makes everything fit, with no more than it takes, in the promised order", () => {
  const seen = { refused: 0, lost: 0 };
  for (let seed = 1; seed <= 3000; seed++) {
    const { copies, maxSize, wanted } = makeCase(seed * 7919);
    const ranked = new Map(inheritFromForks(copies).map((copy) => [copy.id, copy]));
    const plan = planEviction(copies, maxSize, wanted);
    const check = (holds, rule) => holds || expect.fail(`Seed ${seed}: ${rule}`);
    const newcomer = ranked.get(wanted);
    if (!plan) {
      seen.refused++;
      const isNewest = [...ranked.values()].every((copy) => copy === newcomer || copy.saidMs < newcomer.saidMs);
      check(
        !isNewest || newcomer.bytes - newcomer.supersededBytes > maxSize,
        "the newest is refused only if too large",
      );
      continue;
    }
    const free = maxSize - sum(copies) + sum(plan);
    const gone = plan.filter(({ what }) => what === "copy").map(({ id }) => ranked.get(id));
    const isGone = (id) => gone.some((copy) => copy.id === id);
    const kept = [...ranked.values()].filter(({ id }) => !isGone(id));
    check(free >= 0, "everything fits");
    check(!isGone(wanted), "the newcomer stays");
    check(!kept.some(({ parents }) => parents.some(isGone)), "a fork keeps its parent");
    for (const { id, what, bytes } of plan) {
      const isUseless = what === "copy" ? ranked.get(id).parents.some(isGone) : isGone(id);
      check(bytes > free || isUseless, "nothing goes that there is room for");
    }
    for (const copy of gone.filter(({ parents }) => !parents.some(isGone))) {
      const isLesser = (other) => (other.isOnly === copy.isOnly ? other.saidMs <= copy.saidMs : copy.isOnly);
      const core = (one) => ({ bytes: one.bytes - one.supersededBytes });
      const greater = kept.filter((other) => other === newcomer || !isLesser(other) || other.saidMs === copy.saidMs);
      check(sum([copy, ...greater].map(core)) > maxSize, "a copy goes only if all lesser ones would not be enough");
      if (newcomer && (copy.isOnly || !newcomer.isOnly)) check(copy.saidMs < newcomer.saidMs, "only older ones go");
      if (copy.isOnly) seen.lost++;
    }
  }
  expect(Math.min(seen.refused, seen.lost)).toBeGreaterThan(100);
});

describe("a full archive", () => {
  function setUp(settings) {
    const home = makeHome();
    const archiver = createArchiver(home, settings);
    const notices = [];
    const notify = async (event, message) => notices.push({ event, message });
    return {
      archiver,
      notices,
      run: (maxSize = 28_000) => archiver.run({ maxSize }, { notify }),
      saidOn: (day, bytes = 10_000, options = {}) =>
        new ClaudeTranscript(home, { start: `2026-03-${day}T09:00:00Z`, ...options })
          .prompt(randomBytes(bytes).toString("base64"))
          .reply("Hi"),
    };
  }
  const idsOf = (...sessions) => sessions.map(({ id }) => id).sort();

  it("gives up a copy that the client still has before an older only copy, and then rests", async () => {
    const { archiver, notices, run, saidOn } = setUp();
    const [only] = [saidOn(10), saidOn(11)];
    await run();
    fs.rmSync(only.file);
    const newest = saidOn(12);
    await run();
    expect([archiver.ids(), notices]).toEqual([idsOf(only, newest), []]);
    const before = readTree(archiver.dir);
    expect((await run()).unchanged).toBe(true);
    expect(readTree(archiver.dir)).toEqual(before);
  });

  it("warns in status first, and names each only copy that goes, whatever the file times are", async () => {
    const { archiver, notices, run, saidOn } = setUp();
    const [older, newer] = [saidOn(10, 12_000), saidOn(11, 12_000)];
    setAge(newer.file, 100);
    await run();
    expect(describeState(archiver.context.settings, { maxSize: 28_000 }).at(-1)).toContain("lose their only copy");
    for (const { file } of [older, newer]) fs.rmSync(file);
    const newest = saidOn(12);
    expect((await run()).summary).toContain("removed 1 old copy (1 only copy)");
    expect(archiver.ids()).toEqual(idsOf(newer, newest));
    expect(notices).toEqual([{ event: "archive_full", message: expect.stringContaining(older.id) }]);
  });

  it("does not name an excluded session in that notice", async () => {
    const exclude = [];
    const { notices, run, saidOn } = setUp({ exclude });
    const session = saidOn(10, 10_000, { cwd: "/secret" });
    await run();
    fs.rmSync(session.file);
    exclude.push("/secret");
    await run(1000);
    expect(notices).toMatchObject([{ message: expect.stringMatching(/: an excluded session$/) }]);
  });

  it("loses nothing to a session that cannot fit, or that outgrows it", async () => {
    const { archiver, run, saidOn } = setUp();
    const [only, growing] = [saidOn(10), saidOn(11)];
    await run();
    fs.rmSync(only.file);
    const before = [only, growing].map((session) => readTree(archiver.folderOf(session)));
    saidOn(12, 40_000);
    growing.prompt(randomBytes(40_000).toString("base64"));
    await run();
    expect(archiver.ids()).toEqual(idsOf(only, growing));
    expect([only, growing].map((session) => readTree(archiver.folderOf(session)))).toEqual(before);
  });

  it("counts the copy of a transcript that lost rows as an only copy", async () => {
    const { archiver, run, saidOn } = setUp();
    const [cut] = [saidOn(10), saidOn(11)];
    await run();
    fs.truncateSync(cut.file, 0);
    const newest = saidOn(12);
    await run();
    expect(archiver.ids()).toEqual(idsOf(cut, newest));
  });

  it("takes in a session that its client is about to delete", async () => {
    const { archiver, run, saidOn } = setUp();
    const [expiring, , newest] = [saidOn(10), saidOn(11), saidOn(12)];
    await run();
    setAge(expiring.file, 28);
    await run();
    expect(archiver.ids()).toEqual(idsOf(expiring, newest));
  });

  it("drops superseded versions before any copy", async () => {
    const { archiver, run, saidOn } = setUp();
    const [other, rewritten] = [saidOn(10), saidOn(11)];
    setAge(rewritten.file, 1);
    await run();
    fs.writeFileSync(rewritten.file, fs.readFileSync(rewritten.file, "utf8").replace('"Hi"', '"Ho"'));
    await run();
    expect([archiver.ids(), archiver.packedOf(rewritten).length]).toEqual([idsOf(other, rewritten), 1]);
  });
});
