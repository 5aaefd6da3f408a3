import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { listSessions } from "../../src/catalog/list.ts";
import { readStop } from "../../src/sessions/stop.ts";
import { readFacts } from "../../src/sessions/store.ts";
import { FIXTURES, makeHome } from "../support/home.js";
import { countIn, createSaver } from "../support/notes.js";

const RECORDED = path.join(FIXTURES, "recorded-limits");
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const { sessions } = readJson(RECORDED, "expected.json");
const CLIENT_WAITS = { "waiting-for-reset": "set", "wait-cancelled": "cancelled" };

it.each(sessions)("reads the stop of $agent's $scenario", ({ agent, id, scenario, endState, resetsAt }) => {
  const listed = listSessions([{ agent, dir: path.join(RECORDED, `.${agent}`) }]).sessions;
  const { stop } = readFacts(listed.find((ref) => ref.id === id));
  const expected = {
    by: endState,
    atMs: expect.any(Number),
    resetsMs: resetsAt ? resetsAt * 1000 : undefined,
    isPassing: true,
    clientWait: CLIENT_WAITS[scenario],
  };
  expect(stop).toEqual(endState === "completed" ? undefined : expected);
});

it.each([
  ["You've hit your limit · resets Jul 23 at 6pm (America/Los_Angeles)", "2027-07-24T01:00Z"],
  ["You've hit your limit · resets Jan 2 at 12:30am (Asia/Kolkata)", "2027-01-01T19:00Z"],
  ["5-hour limit reached ∙ resets 5am (UTC)", "2026-12-31T05:00Z"],
  ["You've hit your limit · resets 10pm (UTC)", "2026-12-30T22:00Z"],
  ["Claude AI usage limit reached|1798700400", "2026-12-31T07:00Z"],
  ["You have exhausted your capacity on this model. Your quota will reset after 1h59m30s.", "2026-12-31T00:00Z"],
  // These give no zone, and mean the machine's.
  ["You’ve hit your usage limit. Purchase more credits or try again at Jan 5th, 2027 7:23 AM.", "2027-01-05T07:23"],
])("finds the reset in %j", (message, reset) => {
  expect(readStop(message, Date.parse("2026-12-30T22:00:30Z"), {})).toMatchObject({ resetsMs: Date.parse(reset) });
});

it.each([
  ["You've hit your limit · resets 5am (No/Where)", [], "limit", false],
  ["Too many requests", ["rate_limit", 429], "limit", true],
  ["Please run /login · API Error: 401 The socket connection was closed", ["authentication_failed"], "error", false],
  ["Credit balance is too low", ["billing_error"], "error", false],
  ["Quota exceeded. Check your plan and billing details.", ["usage_limit_exceeded"], "limit", false],
  ["Server is temporarily limiting requests (not your usage limit)", ["rate_limit"], "limit", true],
  ["Context limit reached", [], "error", false],
  ["Prompt is too long", ["invalid_request"], "error", false],
  ["Something new", [{ response_stream_disconnected: { http_status_code: 502 } }], "error", true],
])("tells whether waiting cures %j", (message, codes, by, isPassing) => {
  expect(readStop(message, 0, { codes })).toEqual({ by, atMs: 0, isPassing });
});

it.each([
  ["new notes", {}],
  ["notes that 8f24bb7 saved", readJson(FIXTURES, "stored/session-save/v2-limits.json")],
])("%s get a line for a stop, and nothing twice", async (_, notes) => {
  const home = makeHome();
  fs.cpSync(RECORDED, home.dir, { recursive: true });
  for (const [name, text] of Object.entries(notes)) home.write(`2ndBrain/${name}`, text);
  const saver = createSaver(home);
  await saver.save();
  saver.forget();
  await saver.save();
  expect(saver.notes()).toHaveLength(sessions.length);
  for (const { id, endState, typed, replies } of sessions) {
    const { name, dialogue } = saver.notes().find(({ properties }) => properties.session_id === id);
    for (const text of [...typed, ...replies]) expect(countIn(dialogue, text), text).toBe(1);
    // A transcript is only appended to, so a stop that an old note has already passed gets no line.
    expect(countIn(dialogue, "> [!warning] Stopped by"), name).toBe(name in notes && endState === "completed" ? 0 : 1);
  }
});
