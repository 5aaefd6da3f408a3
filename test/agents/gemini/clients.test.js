import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { recogniseAgent, surveyAgents } from "../../../src/live/survey.ts";
import { makeHome } from "../../support/home.js";
import { toLines } from "../../support/recorded-more.js";
import { makeTable } from "../../support/tmux/process-table.js";

const BEGIN_MS = Date.now() - 3_600_000;
const at = (seconds) => new Date(BEGIN_MS + seconds * 1000);
const idOf = (name) => `${name.repeat(8)}-2222-4333-8444-555555555555`;

function setUp(store = ".gemini") {
  const home = makeHome();
  home.write(`${store}/tmp/app/.project_root`, "/work/app");
  function session(name, { began, written = began, empty }) {
    const header = { sessionId: idOf(name), projectHash: "abc", startTime: at(began) };
    const text = empty ? "<session_context></session_context>" : "Hello";
    const rows = [header, { id: "1", type: "user", content: [{ text }] }];
    fs.utimesSync(home.write(`${store}/tmp/app/chats/session-${name}.jsonl`, toLines(rows)), at(written), at(written));
  }
  const typed = (...entries) =>
    home.write(
      ".gemini/tmp/app/logs.json",
      JSON.stringify(entries.map(([name, time, message]) => ({ sessionId: idOf(name), timestamp: at(time), message }))),
    );
  /** Each client is a launcher and its child. */
  async function survey(...clients) {
    const details = { cwd: "/work/app", environment: { HOME: home.dir } };
    const processes = clients.flatMap(({ began, args = [] }, index) => {
      const common = { details, startMs: at(began).getTime() };
      return [
        { pid: 10 + index, argv: ["node", "/bin/gemini", ...args], ...common },
        {
          pid: 50 + index,
          parentPid: 10 + index,
          argv: ["node", "--max-old-space-size=9", "/bin/gemini", ...args],
          ...common,
        },
      ];
    });
    const panes = clients.map(({ title = "" }, index) => ({ id: `%${index}`, pid: 10 + index, title }));
    const { holdings } = await surveyAgents(
      [{ agent: "gemini", dir: home.at(".gemini") }],
      makeTable(processes),
      panes,
    );
    return panes.map((pane) => holdings.find(({ client }) => client.pane === pane));
  }
  const held = async (...clients) => (await survey(...clients)).map((holding) => holding?.sessionId[0]);
  return { home, session, typed, survey, held };
}

describe("a Gemini client", () => {
  it("in the sandbox of macOS is found, and resumes in the sandbox with the user's own settings", async () => {
    const { home, session, survey } = setUp(".cache/.gemini");
    session("a", { began: 2 });
    expect(await survey({ began: 0 })).toMatchObject([{ sessionId: idOf("a"), dir: home.at(".cache/.gemini") }]);
    home.write(".cache/.gemini/tmp/app/.project_root", home.dir);
    const { stdout } = await home.run(["resume", idOf("a"), "--print"]);
    expect(stdout).toBe(`cd ${home.dir} && gemini --resume ${idOf("a")} --sandbox`);
  });

  it("is guessed to hold the session that began when it did, and not a newer one", async () => {
    const { session, survey } = setUp();
    session("a", { began: 2, written: 900 });
    session("b", { began: 102, empty: true });
    session("c", { began: 500, written: 950 });
    session("d", { began: -500, written: 990 });
    expect(
      await survey({ began: 0, title: "✋  Action Required (app)" }, { began: 100, title: "◇  Ready" }),
    ).toMatchObject([
      { sessionId: idOf("a"), match: "guess", activity: "waiting", empty: false },
      { sessionId: idOf("b"), match: "guess", activity: "idle", empty: true },
    ]);
  });

  it("holds what it resumed, and nothing that was last written before it began", async () => {
    const { session, held } = setUp();
    session("a", { began: -900 });
    session("b", { began: -800, written: 12 });
    session("c", { began: -700 });
    const clients = [["--resume", idOf("a")], ["-r", "latest"], []].map((args, index) => ({ began: index * 10, args }));
    expect(await held(...clients)).toEqual(["a", "b", undefined]);
  });

  it("is followed through its own /clear and /resume, whatever its arguments say", async () => {
    const { session, typed, held } = setUp();
    session("a", { began: -900, written: 50 });
    session("b", { began: 12 });
    session("c", { began: 100 });
    session("d", { began: 200 });
    session("e", { began: -800, written: 301 });
    const clients = [{ began: 0, args: ["-r", idOf("a")] }, { began: 10 }];
    typed(["b", -5, "/clear"], ["a", 99, "/clear"], ["a", 199, "/clear"], ["b", 250, "/clearly not"]);
    expect(await held(...clients)).toEqual(["d", "b"]);
    typed(["b", 300, "/resume"]);
    expect(await held(...clients)).toEqual(["a", "e"]);
  });

  it.each([
    ["gemini -m pro mend the tests", "terminal"],
    ["node /lib/@google/gemini-cli/bundle/gemini.js -p hello", "headless"],
    ["gemini mcp list", "tool"],
    ["gemini --list-sessions", "tool"],
    ["node gemini-report.js", undefined],
  ])("%s is %s", (line, role) => {
    expect(recogniseAgent({ argv: line.split(" ") })?.launch.role).toBe(role);
  });
});
