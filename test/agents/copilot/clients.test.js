import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { recogniseAgent, surveyAgents } from "../../../src/live/survey.ts";
import { makeHome } from "../../support/home.js";
import { toLines } from "../../support/recorded-more.js";
import { makeTable } from "../../support/tmux/process-table.js";

const [A, B] = ["a", "b"].map((name) => `${name.repeat(8)}-2222-4333-8444-555555555555`);
/** The table's processes are a minute old. */
const [EARLIER, NOW] = [new Date(Date.now() - 3_600_000), new Date()];

function setUp() {
  const home = makeHome();
  const write = (id, name, content = "") => home.write(`.copilot/session-state/${id}/${name}`, content);
  async function survey(...args) {
    const details = { cwd: "/work/app", environment: { HOME: home.dir } };
    const table = makeTable([
      { pid: 10, argv: ["node", "/bin/copilot", ...args], details },
      { pid: 11, parentPid: 10, argv: ["/lib/copilot-linux-x64/copilot", ...args], details },
    ]);
    return (await surveyAgents([{ agent: "copilot", dir: home.at(".copilot") }], table)).holdings;
  }
  return { home, write, survey };
}

describe("a Copilot client", () => {
  it("holds the session that it has locked, whatever its arguments say", async () => {
    const { write, survey } = setUp();
    write(A, "inuse.11.lock");
    expect(await survey(`--resume=${B}`)).toMatchObject([{ sessionId: A, match: "exact", empty: true }]);
  });

  it("is guessed by its arguments, and takes over nothing that a killed client left", async () => {
    const { home, write, survey } = setUp();
    fs.utimesSync(write(A, "inuse.11.lock"), EARLIER, EARLIER);
    write(B, "events.jsonl", toLines([{ type: "permission.requested", data: { requestId: "1" }, timestamp: EARLIER }]));
    home.write(".copilot/open-sessions-state.json", JSON.stringify({ [B]: { working: true, refreshedAt: EARLIER } }));
    expect(await survey()).toEqual([]);
    expect(await survey("--resume", B)).toMatchObject([{ sessionId: B, match: "guess", activity: undefined }]);
  });

  it("waits from a request for approval until its answer", async () => {
    const { home, write, survey } = setUp();
    const rows = ["requested", "completed"].map((step) => ({
      type: `permission.${step}`,
      data: { requestId: "1" },
      timestamp: NOW,
    }));
    home.write(".copilot/open-sessions-state.json", JSON.stringify({ [A]: { working: true, refreshedAt: NOW } }));
    write(A, "inuse.11.lock");
    write(A, "events.jsonl", toLines(rows.slice(0, 1)));
    expect(await survey()).toMatchObject([{ activity: "waiting", activitySinceMs: NOW.getTime() }]);
    write(A, "events.jsonl", toLines(rows));
    expect(await survey()).toMatchObject([{ activity: "working" }]);
  });

  it.each([
    ["copilot --model gpt --allow-tool write shell", "terminal"],
    ["copilot -i mend the tests", "terminal"],
    ["copilot -p hello", "headless"],
    ["copilot login", "tool"],
    ["copilot svc deploy", "tool"],
    ["node copilot-language-server --stdio", undefined],
  ])("%s is %s", (line, role) => {
    expect(recogniseAgent({ argv: line.split(" ") })?.launch.role).toBe(role);
  });
});
