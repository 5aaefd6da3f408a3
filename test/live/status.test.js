import { describe, expect, it } from "vitest";
import { statusOf } from "../../src/live/status.ts";

const open = { turnOpen: true, headless: false, leavesTrace: true };
const ended = { ...open, turnOpen: false };
const headless = { ...open, headless: true };
const HOUR_MS = 3_600_000;

function judgeStatus({ facts, holder, parentIsHeld, wasHeld, quietMs, hidden }) {
  const holders = new Map([...(holder ? [["own", holder]] : []), ...(parentIsHeld ? [["parent", {}]] : [])]);
  holders.mayBeHidden = (id) => id === hidden;
  const ref = { id: "own", modifiedMs: Date.now() - quietMs };
  return statusOf({ ref, holders }, { ...facts, worker: { parentId: "parent" } }, wasHeld);
}

describe("a session's status", () => {
  it.each([
    ["held and waiting", { facts: open, holder: { match: "exact", activity: "waiting" } }, "running", "waiting"],
    ["held, its turn over", { facts: ended, holder: { match: "exact" } }, "running", "idle"],
    [
      "held through a long silence",
      { facts: open, holder: { match: "exact" }, quietMs: HOUR_MS },
      "running",
      "working",
    ],
    ["finished by a daemon for a client that left", { facts: open, holder: { abandoned: true } }, "running", "working"],
    ["merely kept loaded by a daemon", { facts: ended, holder: { abandoned: true } }, "stopped", undefined],
    ["not held, its turn over", { facts: ended }, "stopped", undefined],
    ["a worker inside a live parent", { facts: open, parentIsHeld: true }, "running", "working"],
    ["held out of sight", { facts: ended, hidden: "own" }, "unknown", undefined],
    ["a worker of one held out of sight", { facts: open, hidden: "parent" }, "unknown", undefined],
    ["killed in mid-turn", { facts: open }, "stopped", undefined],
    ["untraceable and fresh", { facts: headless, quietMs: 119_000 }, "running", "working"],
    ["untraceable and silent", { facts: headless, quietMs: 121_000 }, "unknown", undefined],
    [
      "of an old client, and silent",
      { facts: { ...open, leavesTrace: false }, quietMs: HOUR_MS },
      "unknown",
      undefined,
    ],
    ["headless, and no longer held", { facts: headless, wasHeld: true }, "stopped", undefined],
  ])("when %s", (_, evidence, state, activity) => {
    const status = judgeStatus({ quietMs: 0, ...evidence });
    expect([status.state, status.activity]).toEqual([state, activity]);
  });

  it("says where the client gives no evidence, and where the process is a guess", () => {
    const status = judgeStatus({ facts: open, holder: { match: "guess" }, quietMs: 0 });
    expect(status.reason).toMatch(/a guess.*no sign of whether it waits for approval/);
  });
});
