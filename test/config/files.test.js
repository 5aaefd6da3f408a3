import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { writeInstallRecord } from "../../src/config/install-record.ts";
import { locateConfig } from "../../src/config/locate.ts";
import { describeNeeding, ROOT } from "../support/needs.js";
import { runnerHome } from "../support/runner.js";

const SCRIPT =
  'import { command, defineConfig } from "agentcron";\nexport default defineConfig({\n  vault: "notes",\n  jobs: { a: command({ schedule: "@daily", run: "true" }) },\n});\n';
const YAML = 'vault: notes\njobs:\n  a:\n    type: command\n    schedule: "@daily"\n    run: "true"\n';
const PLAIN = JSON.stringify(
  { vault: "notes", jobs: { a: { type: "command", schedule: "@daily", run: "true" } } },
  undefined,
  2,
);
const FORMATS = {
  "c.ts": SCRIPT,
  "c.js": SCRIPT,
  "c.mjs": SCRIPT,
  "c.cjs": `module.exports = ${PLAIN}`,
  "c.json": PLAIN,
  "c.yaml": YAML,
  "C.YML": YAML,
};
const asSavedOnWindows = (text) => `\ufeff${text.replaceAll("\n", "  \r\n")}\r\n`;
const withJob = (options) => JSON.stringify({ jobs: { a: { type: "command", run: "true", ...options } } });

describe("a config file", () => {
  it.each(Object.keys(FORMATS))("%s loads, also with a byte order mark, CRLF and trailing spaces", async (name) => {
    const home = runnerHome();
    for (const text of [FORMATS[name], asSavedOnWindows(FORMATS[name])]) {
      const { vault, jobs } = await home.json(["status", "--config", home.write(`my configs/${name}`, text)]);
      expect(vault).toBe(home.at("my configs/notes"));
      expect(jobs.at(-1)).toMatchObject({ job: "a", schedule: "@daily", description: "Daily at 00:00" });
    }
  });

  it("in TypeScript imports its own jobs, with no node_modules near it", async () => {
    const home = runnerHome();
    home.write(
      "jobs/x.ts",
      'import { defineJob, type JobContext } from "agentcron";\nexport default defineJob({ run: ({ name }: JobContext) => ({ summary: name }) });',
    );
    home.write("agentcron.config.ts", 'import x from "./jobs/x.ts";\nexport default { jobs: { mine: x } };');
    expect(await home.json(["run", "mine"])).toMatchObject([{ status: "ok", summary: "mine" }]);
  });

  it("merges the configs that it names in $import, of any format, through cosmiconfig", async () => {
    const home = runnerHome();
    home.write("shared/jobs.yaml", `$import: base.ts\n${YAML}`);
    home.write("shared/base.ts", 'export default { llmDir: "state", jobs: { a: { on: ["login"] } } };');
    home.write(
      "c.json",
      '{ "$import": ["shared/jobs.yaml"], "vault": "mine", "jobs": { "a": { "on": ["shutdown"] } } }',
    );
    const { vault, llmDir, jobs } = await home.json(["status", "--config", "c.json"]);
    expect([vault, llmDir]).toEqual([home.at("mine"), home.at("state")]);
    expect(jobs.at(-1)).toMatchObject({ job: "a", schedule: "@daily", on: ["login", "shutdown"] });
  });

  it.each([
    ["is missing", undefined, "shared.yaml: There is no such file."],
    ["is empty", "", "shared.yaml: It is empty."],
    ["is broken", "a: [", "shared.yaml: Bad YAML"],
    ["imports it back", "$import: c.json", "Circular import"],
  ])("is refused if a config in its $import %s", async (_, text, message) => {
    const home = runnerHome();
    if (text !== undefined) home.write("shared.yaml", text);
    const result = await home.run(["status", "--config", home.write("c.json", '{ "$import": "shared.yaml" }')]);
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  it("at the top of the repository is the same as having none", async () => {
    const home = runnerHome();
    const settingsOf = ({ vault, llmDir, jobs }) => ({
      vault,
      llmDir,
      jobs: jobs.map((job) => [job.job, job.description]),
    });
    const shipped = await home.json(["status", "--config", path.join(ROOT, "agentcron.config.ts")]);
    expect(settingsOf(shipped)).toEqual(settingsOf(await home.json(["status"])));
  });

  it("is the only thing read: not the working directory's package.json or .config/config.js", async () => {
    const home = runnerHome();
    home.configure({});
    home.write("repo/package.json", "{ broken");
    home.write("repo/.config/config.js", `require("node:fs").writeFileSync(${JSON.stringify(home.at("ran"))}, "");`);
    for (const _ of ["with package.json", "without"]) {
      // Node itself reads that package.json to preload a file.
      expect((await home.run(["status"], { cwd: home.at("repo"), preload: "" })).exitCode).toBe(0);
      fs.rmSync(home.at("repo/package.json"), { force: true });
    }
    expect(fs.existsSync(home.at("ran"))).toBe(false);
  });

  it.each([
    [
      "a misspelt key",
      "c.json",
      withJob({ scedule: "@daily" }),
      'jobs.a.scedule: Unknown key. Did you mean "schedule"?',
    ],
    [
      "a bad cron string",
      "c.json",
      withJob({ schedule: "every day" }),
      'jobs.a.schedule: "every day" is not a schedule. Write five fields',
    ],
    [
      "February 30",
      "c.json",
      withJob({ schedule: "0 0 30 2 *" }),
      "That date never comes. Choose a day that the month has",
    ],
    [
      "an unknown zone",
      "c.json",
      withJob({ timezone: "Europe/Berlinn" }),
      '"Europe/Berlinn" is not a time zone. Did you mean "Europe/Berlin"?',
    ],
    [
      "a throw",
      "c.ts",
      '\nthrow new Error("no VAULT set");',
      "Loading it failed on line 2: no VAULT set. Correct that",
    ],
    [
      "a syntax error",
      "c.ts",
      "export default {\n  vault: ,\n};",
      "Loading it failed on line 2: ParseError: Unexpected token",
    ],
    ["a missing import", "c.ts", 'import x from "./gone.ts"; export default x;', "Cannot find module './gone.ts'"],
    [
      "a misspelt import",
      "c.ts",
      'import { snapshto } from "agentcron"; export default { jobs: { a: snapshto() } };',
      'agentcron exports no "snapshto". Did you mean "snapshot"?',
    ],
    ["no default export", "c.ts", "export const vault = 'x';", "It has no default export. Write `export default"],
    [
      "no export at all",
      "c.ts",
      "const config = { exclude: ['x'] };",
      "It has no default export. Write `export default",
    ],
    [
      "no export from JavaScript",
      "c.js",
      "const config = { exclude: ['x'] };",
      "It has no default export. Write `export default",
    ],
    [
      "no export from a module",
      "c.mjs",
      "const config = { exclude: ['x'] };",
      "It has no default export. Write `export default",
    ],
    ["a trailing comma", "c.json", '{\n"vault": "x",\n}', "Bad JSON on line 3"],
    ["an unquoted star", "c.yaml", "jobs:\n  a:\n    schedule: */5 * * * *", "quote a value that starts with * or @"],
    ["nothing in it", "c.yaml", "\n", "It is empty."],
    ["UTF-16", "c.json", Buffer.from("\ufeff{}", "utf16le"), "It is not UTF-8 text. Save it as UTF-8."],
    ["an ending in capitals", "c.TS", "export default {}", "Rename it to end in .ts."],
    ["another format", "c.toml", "vault = 1", "Its name must end in .ts"],
    ["over 10 MB", "c.json", `{}${" ".repeat(11 * 2 ** 20)}`, "It is over the limit of 10 MB."],
    ["deep nesting", "c.yaml", "[".repeat(100_000), "Bad YAML"],
    [
      "a billion laughs",
      "c.yaml",
      `exclude: [&a0 [x], ${Array.from({ length: 30 }, (_, n) => `&a${n + 1} [*a${n}, *a${n}]`)}]`,
      "exclude[0]: Expected a string",
    ],
  ])("with %s gives a short message, exit 2 and no stack", async (_, name, text, message) => {
    const home = runnerHome();
    const file = home.write(name, text);
    const { exitCode, stdout, stderr } = await home.run(["status", "--config", file], {
      env: { NODE_OPTIONS: "--max-old-space-size=200" },
    });
    expect(stderr).toContain(message);
    expect(stderr).toMatch(new RegExp(`^agentcron: ${file}:`));
    expect(stderr).not.toContain("    at ");
    expect([exitCode, stdout, stderr.length < 800]).toEqual([2, "", true]);
  });

  it("that is named but missing, or is a folder, is an error and not the defaults", async () => {
    const home = runnerHome();
    expect(await home.run(["status"], { env: { AGENTCRON_CONFIG: "gone.ts" } })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("There is no such file"),
    });
    expect(await home.run(["status", "--config", "."])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("not a regular file"),
    });
  });
});

describe("the look-up", () => {
  it("goes: flag, variable, nearest, installed, XDG, none", () => {
    const home = runnerHome();
    const look = { home: home.dir, env: {}, warn: expect.unreachable };
    expect(locateConfig(look)).toBeUndefined();
    expect(home.configure({})).toBe(locateConfig(look));
    look.env.XDG_CONFIG_HOME = home.at("xdg");
    expect(home.write("xdg/agentcron/agentcron.config.yaml", "")).toBe(locateConfig(look));
    writeInstallRecord(home.dir, { configFile: "/installed.ts", service: {} });
    const nearest = home.write("repo/agentcron.config.ts", "");
    expect(locateConfig(look)).toBe("/installed.ts");
    look.searchFrom = home.at("repo/deep/er");
    expect(locateConfig(look)).toBe(nearest);
    look.env.AGENTCRON_CONFIG = "~/variable.ts";
    expect(locateConfig(look)).toBe(home.at("variable.ts"));
    expect(locateConfig({ ...look, flag: "/flag.ts" })).toBe("/flag.ts");
  });

  it("refuses to choose between two configs in one folder", async () => {
    const home = runnerHome();
    for (const extension of ["ts", "json"]) home.write(`agentcron.config.${extension}`, "{}");
    expect((await home.run(["status"])).stderr).toContain("agentcron.config.json lies beside it. Keep only one");
  });
});

describeNeeding(["root"], "a config above the working directory that another user owns", () => {
  it("is not run", async () => {
    const home = runnerHome();
    fs.chownSync(home.write("agentcron.config.ts", 'throw new Error("ran")'), 12345, 12345);
    expect(await home.run(["status"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("which another user owns"),
    });
  });
});
