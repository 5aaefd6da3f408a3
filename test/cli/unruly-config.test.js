import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { at, homeWithScript, runnerHome, untilGone } from "../support/runner.js";

const SETTINGS = { llmDir: "~/elsewhere", shutdownBudget: "12s", notify: { desktop: false }, redact: ["hunter2"] };
const EXPORT = `export default ${JSON.stringify(SETTINGS)};`;
const SNAPSHOT = [{ job: "snapshot", status: "unchanged" }];

async function homeOnceValid(name = "agentcron.config.mjs", text = EXPORT) {
  const home = runnerHome();
  home.write(name, text);
  expect((await home.run(["hook", "login"])).exitCode).toBe(0);
  return home;
}

describe("a script config", () => {
  it("that prints and leaves a timer open neither spoils the JSON nor keeps the command alive", async () => {
    const home = runnerHome();
    home.write("agentcron.config.ts", `console.log("Loaded"); setInterval(() => {}, 1000); ${EXPORT}`);
    const result = await home.run(["history", "--json"], { timeout: 20_000 });
    expect(result).toMatchObject({ exitCode: 0, stdout: "[]", stderr: "Loaded" });
  });

  it.each([
    ["process.exit(0);", "it called process.exit()"],
    ['Promise.reject(new Error("Forgotten"));', "Forgotten"],
    ['throw new Error("hunter2 was refused");', "[redacted] was refused"],
  ])("with %s counts as broken, so the snapshot still runs", async (line, reason) => {
    const home = await homeOnceValid();
    home.write("agentcron.config.mjs", `${line} ${EXPORT}`);
    const { exitCode, stdout, stderr } = await home.run(["tick", "--json"], at("2026-05-01T10:00Z"));
    expect([exitCode, JSON.parse(stdout), stderr]).toMatchObject([2, SNAPSHOT, expect.stringContaining(reason)]);
  });

  it.each([
    ["waits", "await new Promise((done) => setTimeout(done, 600_000));"],
    ["blocks", 'import { execSync } from "node:child_process"; execSync("sleep 600");'],
    ["spins", "await 0; for (;;);"],
  ])("that %s does not cost the shutdown snapshot", async (_, line) => {
    const home = await homeOnceValid();
    home.write("agentcron.config.mjs", `${line} ${EXPORT}`);
    const { exitCode, stdout, stderr } = await home.run(["hook", "shutdown", "--json"]);
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([2, SNAPSHOT]);
    expect(stderr).toContain("still loading after 6s");
  });

  it("that is slow at shutdown does not hold up the snapshot, and its own jobs still run", async () => {
    const jobs = { mine: { type: "command", on: ["shutdown"], run: "true" } };
    // At shutdown it loads only once the snapshot is on record.
    const home = await homeOnceValid(
      "agentcron.config.mjs",
      `import { execSync } from "node:child_process";
      execSync("[ ! -e slow ] || until grep -rqs unchanged .llm; do sleep 0.1; done");
      export default ${JSON.stringify({ shutdownBudget: "20s", jobs })};`,
    );
    home.write("slow", "");
    expect(await home.json(["hook", "shutdown"])).toMatchObject([...SNAPSHOT, { job: "mine", status: "ok" }]);
  });

  it("that starts to block under the timer is ended by the next tick, which snapshots and notifies", async () => {
    const settings = {
      notify: { desktop: false, command: ["sh", "-c", "cat >> notices"] },
      jobs: { mine: { type: "command", schedule: "* * * * *", run: "true" } },
    };
    const home = await homeOnceValid(
      "agentcron.config.mjs",
      `import { execSync } from "node:child_process";
      execSync("[ ! -e locked ] || { echo $$ >> blocked; exec sleep 600; }");
      export default ${JSON.stringify(settings)};`,
    );
    home.write("locked", "");
    // The snapshot's schedule is first seen between two slots, so that one is owed however long the next load takes.
    const oddMinuteMs = Math.ceil(Date.now() / 120_000) * 120_000 + 60_000;
    await home.run(["tick", "--detach"], at(oddMinuteMs));
    const stuck = await home.pidIn("blocked");
    // The next load blocks too, and takes the whole limit.
    const { exitCode, stdout } = await home.run(["tick", "--json"], at(oddMinuteMs + 120_000));
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([2, SNAPSHOT]);
    expect(home.read("notices")).toContain("still loading after 30s");
    await Promise.all([stuck, await home.pidIn("blocked")].map(untilGone));
  });

  it("can set variables for its commands", async () => {
    const home = homeWithScript(`mine: command({ on: ["login"], run: "echo $TOKEN" })`);
    home.write("agentcron.config.ts", `process.env.TOKEN = "set"; ${home.read("agentcron.config.ts")}`);
    expect(await home.json(["hook", "login"])).toMatchObject([{ summary: "set" }]);
  });

  it("that is begun beside a JSON one leaves the JSON one's settings in force", async () => {
    const home = await homeOnceValid("agentcron.config.json", JSON.stringify(SETTINGS));
    home.write("agentcron.config.ts", "");
    expect(await home.json(["tick"], at("2026-05-01T10:00Z"))).toMatchObject(SNAPSHOT);
    expect(fs.existsSync(home.at(".llm"))).toBe(false);
  });

  it.each([
    ["times.json", (schedule) => JSON.stringify({ schedule })],
    ["times.cjs", (schedule) => `module.exports = ${JSON.stringify({ schedule })};`],
  ])("is loaded again at the next tick when the %s that it imports changes", async (name, textOf) => {
    const home = homeWithScript(`mine: command({ schedule: times.schedule, run: "true" })`);
    home.write("agentcron.config.ts", `import times from "./${name}"; ${home.read("agentcron.config.ts")}`);
    home.write(name, textOf("@yearly"));
    expect(await home.json(["tick"], at("2026-05-01T10:00Z"))).toEqual([]);
    home.write(name, textOf("1 10 * * *"));
    expect(await home.json(["tick"], at("2026-05-01T10:01Z"))).toMatchObject([{ job: "mine", status: "ok" }]);
  });

  it("leaves no copy of a secret that was taken out of it", async () => {
    const home = await homeOnceValid("agentcron.config.ts", `const key: string = "former-secret"; ${EXPORT}`);
    home.write("agentcron.config.ts", `const key: string = "placeholder"; ${EXPORT}`);
    await home.run(["hook", "login"]);
    const folder = home.at(".local/state/agentcron/compiled");
    const copies = fs.readdirSync(folder).map((name) => home.read(`${folder}/${name}`));
    expect(copies).toEqual([expect.stringContaining("placeholder")]);
  });

  it.each([45, 110])("shows no part of a secret that stands %i characters into a wrong value", async (offset) => {
    const home = runnerHome();
    const token = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;
    home.write("agentcron.config.mjs", `export default { notify: "${"x".repeat(offset)} ${token}" };`);
    const { exitCode, stderr } = await home.run(["status"]);
    expect([exitCode, stderr.includes("ghp_")]).toEqual([2, false]);
  });
});
