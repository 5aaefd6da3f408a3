import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { makeRecordedHome, truthOf } from "../support/recorded-more.js";

/** The recorded directory is moved to one that exists. */
function setUp(agent) {
  const home = makeRecordedHome();
  const truth = truthOf(agent, "tools-mention-shell-worker");
  for (const file of [".gemini/tmp/app/.project_root", truth.files[0]]) {
    home.write(file, home.read(file).replaceAll(truth.cwd, home.dir));
  }
  const json = async (...args) => JSON.parse((await home.run([...args, "--json"], { reject: true })).stdout);
  return { home, truth, json };
}

describe.each(["gemini", "copilot"])("%s", (agent) => {
  it("has its sessions searched, resumed, queried and shadowed", async () => {
    const { home, truth, json } = setUp(agent);
    const { id, resume } = truth;
    home.write(`.${agent}/skills/greet/SKILL.md`, "---\nname: greet\ndescription: Greets.\n---\nGreet.\n");
    await json("run", "session-save");
    expect(await json("search", "worker counted", "--agent", agent)).toMatchObject([
      { session_id: id, resumable: true },
    ]);
    expect((await home.run(["resume", id.slice(0, 8), "--print"])).stdout).toBe(
      `cd ${home.dir} && ${resume.join(" ")}`,
    );
    expect(await json("seq", "session-graph", id)).toMatchObject([{ worker_status: "completed" }]);
    const failed = (await json("seq", "tool-lifecycle", id)).filter(({ exit_code }) => exit_code > 0);
    expect(failed).toMatchObject([{ command_text: "ls missing-file", lifecycle_status: "failed", exit_code: 2 }]);
    expect(await json("shadow", id, "--skill", "greet", "--once")).toMatchObject({
      state: "stopped",
      delta: "tool_failed",
    });
  });

  it("is refused for a prompt job, with the reason", async () => {
    const { home } = setUp(agent);
    home.configure({ jobs: { ask: { type: "prompt", agent, text: "Look" } } });
    expect(await home.run(["run", "ask"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/cannot take a scheduled prompt: .*project.*no flag/s),
    });
  });
});

it("the archive brings back a Gemini session with its worker, also into a moved home, and copies no other", async () => {
  const { home, truth, json } = setUp("gemini");
  const folder = ".gemini/tmp/app";
  const files = [truth.files[0], `${folder}/.project_root`, `${folder}/chats/${truth.id}/${truth.worker.id}.jsonl`];
  const before = files.map(home.read);
  await json("run", "archive");
  const archived = fs.readdirSync(home.at(".llm/agentcron-archive")).filter((name) => name.includes("@"));
  expect([...new Set(archived.map((name) => name.split("@")[0]))]).toEqual(["gemini"]);
  fs.rmSync(home.at(".gemini"), { recursive: true });

  expect(await json("seq", "session-graph", truth.id)).toMatchObject([{ worker_session_id: truth.worker.id }]);
  const { stdout } = await home.run(["resume", truth.id, "--print"], { env: { GEMINI_CLI_HOME: home.at("moved") } });
  expect(stdout).toBe(`cd ${home.dir} && GEMINI_CLI_HOME=${home.at("moved")} ${truth.resume.join(" ")}`);
  expect(files.map((file) => home.read(`moved/${file}`))).toEqual(before);
});
