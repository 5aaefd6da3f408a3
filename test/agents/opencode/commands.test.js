import fs from "node:fs";
import { expect, it } from "vitest";
import { makeHome } from "../../support/home.js";
import { copyOlderFiles, FOLDER, openDatabase, recorded } from "../../support/opencode.js";

it("search, resume, seq and shadow work on OpenCode's sessions, and the archive takes no copy", async () => {
  const home = makeHome();
  const { db } = openDatabase(home);
  db.prepare("UPDATE session SET directory = ?").run(home.dir);
  copyOlderFiles(home);
  home.write(".config/opencode/skills/greet/SKILL.md", "---\nname: greet\ndescription: Greets.\n---\nGreet.\n");
  const json = async (...args) => JSON.parse((await home.run([...args, "--json"], { reject: true })).stdout);
  const { id, resume, worker } = recorded("tools-mention-shell-worker");
  const older = recorded("old-format");

  await json("run", "session-save", "archive");
  const copies = fs.readdirSync(home.at(".llm"), { recursive: true }).filter((name) => /opencode|ses_/i.test(name));
  expect(copies).toEqual([]);
  expect(await json("search", "worker counted")).toMatchObject([
    { session_id: id, agent: "opencode", resumable: true },
  ]);
  expect((await json("sessions")).filter(({ resumable }) => !resumable)).toMatchObject([{ session_id: older.id }]);

  expect((await home.run(["resume", id.slice(-8), "--print"])).stdout).toContain(resume.join(" "));
  expect(await home.run(["resume", older.id, "--print"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("an OpenCode before 1.2"),
  });

  expect(await json("seq", "session-graph", id)).toMatchObject([
    { worker_session_id: worker.id, worker_status: "completed", worker_path: home.at(FOLDER, "opencode.db") },
  ]);
  const failed = (await json("seq", "tool-lifecycle", id)).filter(({ exit_code }) => exit_code > 0);
  expect(failed).toMatchObject([{ command_text: "ls missing-file", lifecycle_status: "failed", exit_code: 2 }]);
  expect(await json("shadow", id, "--skill", "greet", "--once")).toMatchObject({
    state: "stopped",
    delta: "tool_failed",
  });
});

it("a scheduled prompt for OpenCode is refused with the reason", async () => {
  const home = makeHome();
  home.configure({ jobs: { triage: { type: "prompt", agent: "opencode", text: "Look." } } });
  const { exitCode, stderr } = await home.run(["run", "triage"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("it runs a project's plugins")]);
});

it.each(["save", "seq turns"])("%s names a database that it cannot read when it finds no session", async (command) => {
  const home = makeHome();
  home.write(".local/share/opencode/opencode.db", "Not a database. ".repeat(100));
  expect(await home.run([...command.split(" "), "ses_1234abcd"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/No session matches.*\n.*opencode\.db/),
  });
});
