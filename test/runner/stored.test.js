// Every later release must open these files.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { configKey, recallConfig } from "../../src/config/remembered.ts";
import { bootId } from "../../src/os/process-identity.ts";
import { readHeartbeat } from "../../src/runner/heartbeat.ts";
import { readJobState, withRun } from "../../src/runner/job-state.ts";
import { FIXTURES } from "../support/home.js";
import { at, homeWithJobs, runnerHome } from "../support/runner.js";

const sample = (name) => fs.readFileSync(path.join(FIXTURES, "stored/runner", name), "utf8");

describe("what version 1 stored", () => {
  it("still gives the history, slot, log, heartbeat and login", async () => {
    const home = homeWithJobs({ backup: { schedule: "* * * * *", on: ["login"], run: "true" } });
    const folder = `.llm/agentcron/runner/${configKey(home.at("agentcron.config.json"))}`;
    home.write(`${folder}/jobs/backup/state.json`, sample("job-state-v1.json"));
    home.write(`${folder}/jobs/backup/logs/2026-12-25.jsonl`, sample("log-v1.jsonl"));
    home.write(`${folder}/heartbeat.json`, sample("heartbeat-v1.json"));
    home.write(`${folder}/login.json`, sample("login-v1.json").replace(/\w{32}/, bootId()));
    expect(await home.json(["status"], at("2026-12-25T13:35Z"))).toMatchObject({
      timer: { state: "ticking", lastTickAt: "2026-12-25T13:33:04.665Z" },
      jobs: [{ recent: ["ok", "failed"], nextRunAt: "2026-12-25T13:34:00.000Z" }],
    });
    expect(await home.json(["logs"])).toHaveLength(4);
    expect(await home.json(["hook", "login"])).toEqual([]);
  });

  it("still gives the last valid settings", () => {
    const home = runnerHome();
    vi.stubEnv("HOME", home.dir);
    home.write(".local/state/agentcron/configs/default.json", sample("last-valid-config-v1.json"));
    expect(recallConfig(undefined)).toMatchObject({
      config: { settings: { llmDir: "/home/dev/elsewhere" }, jobs: [{ name: "snapshot" }, { name: "backup" }] },
      isCurrent: false,
    });
  });
});

it("reads the last tick from the time of a version 2 heartbeat", () => {
  const home = runnerHome();
  const file = home.write("agentcron/runner/default/heartbeat.json", sample("heartbeat-v2.json"));
  fs.utimesSync(file, 1000, 1000);
  expect(readHeartbeat({ llmDir: home.dir }, 1_060_000)).toEqual({ state: "ticking", lastTickMs: 1_000_000 });
});

describe("a job's history", () => {
  it("is bounded, and idle runs do not push a failure out", () => {
    const { dir } = runnerHome();
    const addRuns = (state, status, count) => Array(count).fill({ status }).reduce(withRun, state);
    const empty = readJobState({ llmDir: dir }, "job", { warn: expect.unreachable });
    const { runs } = addRuns(addRuns(empty, "failed", 1), "unchanged", 1000);
    expect([runs.length, runs[0].status]).toEqual([101, "failed"]);
    expect(addRuns(empty, "ok", 1000).runs).toHaveLength(200);
  });
});
