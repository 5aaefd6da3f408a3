import { describe, expect, it } from "vitest";
import { recognise } from "../../../src/agents/opencode/clients.ts";
import { surveyAgents } from "../../../src/live/survey.ts";
import { identifyProgram } from "../../../src/os/processes/program.ts";
import { makeHome } from "../../support/home.js";
import { FOLDER, openDatabase } from "../../support/opencode.js";
import { makeTable } from "../../support/tmux/process-table.js";

/** The table's processes are a minute old. */
const EARLIER = { startMs: Date.now() - 3_600_000 };

function setUp({ database = true } = {}) {
  const home = makeHome();
  const details = { cwd: "/work/app", environment: { HOME: home.dir } };
  /** What each process holds, in the order given. */
  async function survey(...entries) {
    const processes = entries.map((entry, index) => ({ pid: 10 + index, argv: ["opencode"], details, ...entry }));
    const panes = processes.map(({ pid, title = "devbox" }) => ({ id: `%${pid}`, pid, title }));
    const { holdings } = await surveyAgents([{ agent: "opencode", dir: home.at(FOLDER) }], makeTable(processes), panes);
    return processes.map(({ pid }) => holdings.find(({ client }) => client.process.pid === pid));
  }
  const held = async (...entries) => (await survey(...entries)).map((one) => one && `${one.sessionId} ${one.match}`);
  return { start: database && openDatabase(home, { empty: true }).start, survey, held };
}

describe("an OpenCode client", () => {
  it("holds the session in its pane's title, cut or not, whatever its arguments say", async () => {
    const { start, held } = setUp();
    const long = "A title that is well over forty characters long";
    start("ses_1", { title: "a | b", ...EARLIER });
    start("ses_2", { title: long });
    start("ses_3", { title: "a | b", directory: "/elsewhere" });
    start("ses_4", { title: "Far away", directory: "/elsewhere" });
    expect(
      await held(
        { title: "OC | a | b", argv: ["opencode", "-s", "ses_2"] },
        { title: `OC | ${long.slice(0, 37)}…` },
        { title: "OC | Far away" },
      ),
    ).toEqual(["ses_1 title", "ses_2 title", "ses_4 title"]);
  });

  it("is a guess where titles repeat, and no session is given out twice", async () => {
    const { start, held } = setUp();
    start("ses_1", { title: "Twin", ...EARLIER });
    start("ses_2", { title: "Twin", startMs: Date.now() - 50_000 });
    start("ses_3", { title: "Twin", startMs: Date.now() - 10_000 });
    const title = "OC | Twin";
    expect(
      await held({ title }, { title, startMs: Date.now() - 20_000 }, { title, argv: ["opencode", "--session=ses_1"] }),
    ).toEqual(["ses_2 guess", "ses_3 guess", "ses_1 guess"]);
  });

  it("holds nothing on its start screen, unless a session there has no title yet", async () => {
    const { start, held } = setUp();
    start("ses_1");
    const client = { title: "OpenCode", argv: ["opencode", "--session", "ses_1"] };
    expect(await held(client)).toEqual([undefined]);
    start("ses_2", { title: "New session - 2026-01-02T03:04:05.678Z" });
    expect(await held(client)).toEqual(["ses_2 guess"]);
  });

  it("with no title is matched to what was written since it started, a headless run only to its own kind", async () => {
    const { start, held } = setUp();
    start("ses_old", EARLIER);
    start("ses_1");
    start("ses_2", { permission: [{ permission: "question", action: "deny" }] });
    start("ses_worker", { parentID: "ses_1", startMs: Date.now() });
    expect(await held({}, {}, { argv: ["opencode", "run"], title: "OC | A title" })).toEqual([
      undefined,
      "ses_1 guess",
      "ses_2 guess",
    ]);
  });

  it("falls back on its arguments when there is no database to read", async () => {
    const { held } = setUp({ database: false });
    expect(await held({ argv: ["opencode", "-s", "ses_1"] }, {})).toEqual(["ses_1 guess", undefined]);
  });

  it("is working, waiting or idle as its last rows show", async () => {
    const { start, survey } = setUp();
    const session = start("ses_1", { startMs: Date.now() - 50_000 });
    const activity = async (client) => (await survey({ title: "OC | A title", ...client }))[0].activity;
    session.turn("One", "Done.");
    expect(await activity()).toBe("idle");
    session.prompt("Two");
    expect(await activity()).toBe("working");
    const response = session.respond();
    const approve = response.call("bash", { command: "make" });
    expect(await activity()).toBeUndefined();
    approve({ status: "running", metadata: { output: "" } });
    expect(await activity()).toBe("working");
    expect(await activity({ startMs: Date.now() })).toBe("idle");
    response.call("question", {});
    expect(await activity()).toBe("waiting");
  });

  it.each([
    ["opencode ../app -m a/b -c", { role: "terminal", directory: "../app", flags: [["-m", "a/b"]] }],
    ["node /usr/lib/node_modules/opencode-ai/bin/opencode -s ses_1", { role: "terminal", sessionId: "ses_1" }],
    ["/x/opencode.exe -s ses_1 --fork", { role: "terminal", sessionId: undefined, flags: [] }],
    ["opencode run --dir /app hello", { role: "headless", directory: "/app" }],
    ["opencode serve --port 4096", { role: "tool" }],
    ["opencode --version", { role: "tool" }],
  ])("reads `%s`", (line, launch) => {
    expect(recognise(identifyProgram({ argv: line.split(" ") }))).toMatchObject(launch);
  });
});
