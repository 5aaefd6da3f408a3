import { describe, expect, it } from "vitest";
import { surveyAgents } from "../../../src/live/survey.ts";
import { makeHome } from "../../support/home.js";
import { makeTable } from "../../support/tmux/process-table.js";
import { sessionId, writeRollout, writeRows } from "../../support/tmux/sessions.js";

const CWD = "/proj/app";

function setUp() {
  const home = makeHome();
  const dir = home.at(".codex");
  const lock = (number, ageMs) => writeRows(`${dir}/thread-writer-locks/${sessionId(number)}.lock`, [], ageMs);
  return {
    lock,
    rollout: (number, options) => writeRollout(dir, { id: sessionId(number), cwd: CWD, ...options }),
    /** It lies below the first client, as the real one does. */
    daemon: (...numbers) => ({
      pid: 90,
      parentPid: 10,
      argv: ["codex", "app-server", "--listen", "unix://", "--managed-daemon"],
      locks: numbers.map((number) => lock(number, 9000 - number * 100)),
    }),
    /** What each pid shows, as `<thread number> <match>`. An entry with a `title` is in a pane. */
    async shown(...entries) {
      const toProcess = ({ openFiles = [], ...entry }) => ({
        argv: ["codex"],
        details: { cwd: CWD, environment: { HOME: home.dir }, openFiles },
        ...entry,
      });
      const panes = entries.filter(({ title }) => title).map(({ pid, title }) => ({ id: `%${pid}`, pid, title }));
      const { holdings } = await surveyAgents([{ agent: "codex", dir }], makeTable(entries.map(toProcess)), panes);
      const describeHolding = ({ sessionId: id, match, activity, empty }) =>
        [Number.parseInt(id, 10), match, activity, empty && "empty"].filter(Boolean).join(" ");
      const inView = holdings.filter(({ background }) => !background);
      return Object.fromEntries(inView.map((holding) => [holding.client.process.pid, describeHolding(holding)]));
    },
  };
}

describe("a Codex client without the daemon", () => {
  it("shows the thread that it opened last, not its worker or the one before /clear", async () => {
    const { rollout, lock, shown } = setUp();
    const rollouts = [
      rollout(1),
      rollout(2, { ageMs: 5000 }),
      rollout(3, { meta: { parent_thread_id: sessionId(2) } }),
    ];
    const openFiles = [...rollouts, lock(1, 9000), lock(2, 6000), lock(3)];
    const launcher = { pid: 9, argv: ["node", "/usr/bin/codex", "--no-daemon"] };
    expect(await shown(launcher, { pid: 10, parentPid: 9, openFiles })).toEqual({ 10: "2 exact" });
  });

  it("is known to have no conversation before its first prompt", async () => {
    const { rollout, lock, shown } = setUp();
    rollout(1);
    expect(await shown({ pid: 10, openFiles: [lock(2)] })).toEqual({ 10: "2 exact empty" });
  });

  it("is guessed to be in the newest conversation of its directory, however many are newer", async () => {
    const { rollout, shown } = setUp();
    rollout(1, { ageMs: 9000 });
    rollout(2, { meta: { source: { subagent: {} } } });
    rollout(3, { meta: { source: "exec" } });
    for (let number = 4; number < 410; number++) rollout(number, { cwd: "/other" });
    expect(await shown({ pid: 10 }, { pid: 11 }, { pid: 12, argv: ["codex", "-C", "/nowhere"] })).toEqual({
      11: "1 guess",
    });
  });
});

describe("a client of Codex's daemon", () => {
  it.each([
    [["/proj/shop"], "shop", "2 title"],
    [["/proj/app/src"], "app", "2 title"],
    [["/proj/shop", "/proj/lib"], "lib", "3 title"],
    [["/proj/shop"], "app", "1 title"],
  ])("after /cd to %j, with the project %s in its title, shows %s", async (directories, project, expected) => {
    const { rollout, daemon, shown } = setUp();
    rollout(1, { name: "a" });
    for (const [index, cwd] of directories.entries()) {
      const meta = { forked_from_id: sessionId(index + 1), timestamp: new Date().toISOString() };
      rollout(index + 2, { name: "a", cwd, meta });
    }
    const held = daemon(1, ...directories.map((_, index) => index + 2));
    expect(await shown({ pid: 10, title: `a | ${project}` }, held)).toEqual({ 10: expected });
  });

  it("is matched by the id or the name in its title, which also tells what it is doing", async () => {
    const { rollout, daemon, shown } = setUp();
    const long = "A very long name that goes on and on and on and on";
    for (const [position, name] of ["a", "a | b", long, "a"].entries()) rollout(position + 1, { name });
    expect(
      await shown(
        daemon(1, 2, 3, 4),
        { pid: 10, title: "⠹ a | b | app", argv: ["codex", "resume", sessionId(1)] },
        { pid: 11, title: `[ ! ] Action Required | ${long.slice(0, 45)}... | app` },
        { pid: 12, title: `${sessionId(4).slice(0, 29)}... | app` },
        { pid: 13, title: "a | app" },
      ),
    ).toEqual({ 10: "2 title working", 11: "3 title waiting", 12: "4 exact", 13: "1 title" });
  });

  it("is only guessed where names repeat, by its arguments first", async () => {
    const { rollout, daemon, shown } = setUp();
    for (const number of [1, 2, 3]) rollout(number, { name: "same" });
    const title = "same | app";
    expect(
      await shown(daemon(1, 2), { pid: 10, title, argv: ["codex", "resume", sessionId(2)] }, { pid: 11, title }),
    ).toEqual({
      10: "2 guess",
      11: "1 guess",
    });
  });

  it("is not given an old conversation while its title has no name", async () => {
    const { rollout, daemon, shown } = setUp();
    rollout(1, { name: "closed just now" });
    expect(await shown(daemon(1, 2), { pid: 10, title: "app" })).toEqual({ 10: "2 guess empty" });
  });
});
