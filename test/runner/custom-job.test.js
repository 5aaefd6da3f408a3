import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { homeWithScript, statuses } from "../support/runner.js";

describe("defineJob", () => {
  it("gets the documented context, and the last good run's state", async () => {
    const home = homeWithScript(`count: defineJob({
      run(context) {
        if (fs.existsSync("fail")) throw new Error("Not today");
        fs.writeFileSync("context", JSON.stringify({ ...context, keys: Object.keys(context).sort().join(" ") }));
        return { state: (context.previous?.state ?? 0) + 1, unchanged: true };
      } })`);
    const [first] = await home.json(["run", "count"]);
    await home.run(["run", "count", "--dry-run"]);
    expect(JSON.parse(home.read("context")).dryRun).toBe(true);
    home.write("fail", "");
    await home.run(["run", "count"]);
    fs.rmSync(home.at("fail"));
    await home.run(["run", "count"]);
    expect(JSON.parse(home.read("context"))).toMatchObject({
      keys: "dryRun exec llmDir log name notify previous signal trigger vault",
      name: "count",
      trigger: "manual",
      dryRun: false,
      previous: { startedAt: first.startedAt, state: 1 },
      vault: home.at("2ndBrain"),
      llmDir: home.at(".llm"),
    });
    expect(statuses(await home.json(["history"]))).toEqual(["unchanged", "failed", "unchanged"]);
  });

  it("runs programs, and sends all that it prints to the log instead of the JSON", async () => {
    const home = homeWithScript(`talk: defineJob({
      async run({ exec, log }) {
        console.log("printed");
        log.warn("careful");
        setInterval(() => {}, 1000);
        return { summary: JSON.stringify(await exec(["sh", "-c", "cat; printf $A >&2; exit 4"], { input: "in", env: { A: "a" } })) };
      } })`);
    const { stdout, stderr } = await home.run(["run", "talk", "--json"]);
    expect(JSON.parse(JSON.parse(stdout)[0].summary)).toEqual({ stdout: "in", stderr: "a", exitCode: 4 });
    expect(stderr).toBe("talk: careful");
    const logged = (await home.json(["logs", "talk"])).map(({ level, message }) => `${level} ${message}`);
    expect(logged).toEqual(expect.arrayContaining(["info printed", "warn careful"]));
  });

  it("shows a summary that is not a string", async () => {
    const home = homeWithScript("count: { run: () => ({ summary: { copied: 3 } }) }");
    expect(await home.json(["run", "count"])).toMatchObject([{ summary: "{ copied: 3 }" }]);
  });

  it("warns of a returned value that means nothing to it", async () => {
    const home = homeWithScript(`text: { run: () => "Done" }, raw: { run: ({ exec }) => exec(["false"]) }`);
    const { stderr } = await home.run(["run", "text", "raw"]);
    expect(stderr).toContain("text: Ignored the string that run() returned");
    expect(stderr).toContain("raw: Ignored the stdout, stderr, exitCode that run() returned");
  });

  it.each([
    ['return new Error("No luck")', 'Ignored the error "No luck" that run() returned'],
    ["process.exitCode = 1", "Ignored process.exitCode"],
    ['await notify("Disk full")', "This notice reached nobody (see `agentcron doctor --notify`): Disk full"],
  ])("warns that %s has told nobody", async (body, warning) => {
    const home = homeWithScript(`job: { async run({ notify }) { ${body}; } }`);
    expect(await home.run(["run", "job"])).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(warning) });
  });

  it.each([
    ['throw new Error("No luck")', "No luck"],
    ['throw "a string"', "a string"],
    ["throw { code: 5 }", "{ code: 5 }"],
    ['throw new Error("")', "It threw Error with no message"],
    ['throw new Error("fetch failed", { cause: new Error("no route") })', "fetch failed: no route"],
    ['Promise.reject(new Error("Forgotten")); await new Promise((done) => setTimeout(done, 60_000))', "Forgotten"],
    ['[1].forEach(async () => { throw new Error("Not awaited"); })', "Not awaited"],
    ["await new Promise(() => {})", "awaited something that can never happen"],
    ["process.exit(0)", "exited with code 0 before the job had finished"],
    ['process.kill(process.pid, "SIGKILL")', "was killed by SIGKILL"],
    ["return { state: 1n }", "state is not JSON"],
    ['return { state: "x".repeat(2e6) }', "state is over 1 MB"],
    ['await exec("ls -l")', "exec takes a list of strings"],
    ['await exec(["sleep", "99"], { timeout: "100ms" })', "sleep was still running after 100ms"],
  ])("fails with a reason and no stack on: %s", async (body, reason) => {
    const home = homeWithScript(`bad: defineJob({ async run({ exec }) { ${body} } })`);
    const { exitCode, stdout, stderr } = await home.run(["run", "bad", "--json"]);
    expect(JSON.parse(stdout)).toMatchObject([{ status: "failed", summary: expect.stringContaining(reason) }]);
    expect([exitCode, stderr]).toEqual([1, ""]);
  });
});
