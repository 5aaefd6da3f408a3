// Installs the product as users do, outside the checkout. These tests need the npm registry, or npm's cache of it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { FIXTURES, makeHome } from "./support/home.js";
import { describeNeeding, ROOT } from "./support/needs.js";
import { openDatabase } from "./support/opencode.js";

const TIMEOUT_MS = 600_000;
const CONFIG = `import { command, defineConfig, defineJob, sessionSave } from "agentcron";
export default defineConfig({
  vault: "~/notes",
  redact: [/acme-\\d+/],
  jobs: {
    "session-save": sessionSave({ schedule: "@hourly" }),
    backup: command({ run: ["true"] }),
    count: defineJob<number>({ run: ({ previous }) => ({ state: (previous?.state ?? 0) + 1 }) }),
  },
});
`;

/** Runs a program in the throwaway home, but with this machine's registry settings and cache. */
function runIn(home, cwd, [program, ...args]) {
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_(registry|cafile)|node_extra_ca_certs|(https?|no)_proxy)$/i.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    ...home.env,
    TMPDIR: home.dir,
    npm_config_userconfig: process.env.npm_config_userconfig ?? path.join(os.homedir(), ".npmrc"),
    ...(process.env.npm_config_globalconfig && { npm_config_globalconfig: process.env.npm_config_globalconfig }),
    npm_config_cache: process.env.npm_config_cache ?? path.join(os.homedir(), ".npm"),
    npm_config_prefix: home.at("global"),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  return execa(program, args, { cwd, env, extendEnv: false, stdin: "ignore" });
}

/** The working tree as a fresh clone would have it: no node_modules and no dist. */
function freshClone(home) {
  const clone = home.at("src/agentcron");
  const isSource = (file) => !/^(node_modules|dist|\.git|\.cache|test)$/.test(path.relative(ROOT, file));
  fs.cpSync(ROOT, clone, { recursive: true, filter: isSource });
  return clone;
}

const notesIn = (vault) => fs.readdirSync(vault, { recursive: true }).filter((name) => name.endsWith(".md"));

async function expectInstalledCopyToSave(home) {
  fs.rmSync(home.at("src"), { recursive: true });
  home.write(".config/agentcron/agentcron.config.ts", CONFIG);
  openDatabase(home);
  const { stdout, stderr } = await runIn(home, home.dir, [
    home.at("global/bin/agentcron"),
    "run",
    "session-save",
    "count",
    "--json",
  ]);
  expect(JSON.parse(stdout).map(({ status }) => status)).toEqual(["ok", "ok"]);
  expect(stderr).toBe("");
  expect(notesIn(home.at("notes"))).toHaveLength(27 + 5);
  expect(notesIn(home.at("notes/OpenCode-sessions"))).toHaveLength(5);
}

describeNeeding(["npm", "git"], "the package", () => {
  it("installs globally from its tarball with no install script, saves under a TypeScript config, and types that config", {
    timeout: TIMEOUT_MS,
  }, async () => {
    const home = makeHome({ recorded: true });
    const clone = freshClone(home);
    await runIn(home, clone, ["npm", "pack"]);
    const tarball = fs.readdirSync(clone).find((name) => name.endsWith(".tgz"));
    await runIn(home, home.dir, ["npm", "install", "--global", "--ignore-scripts", path.join(clone, tarball)]);
    await expectInstalledCopyToSave(home);

    const types = home.at("global/lib/node_modules/agentcron/dist/types");
    const compilerOptions = {
      strict: true,
      noEmit: true,
      module: "preserve",
      types: [],
      paths: { agentcron: [`${types}/index.d.ts`] },
    };
    const folder = path.dirname(home.write(".config/agentcron/tsconfig.json", JSON.stringify({ compilerOptions })));
    const typeCheck = (...flags) => runIn(home, folder, [path.join(ROOT, "node_modules/.bin/tsc"), ...flags]);
    const { stdout } = await typeCheck("--listFiles");
    home.write(".config/agentcron/agentcron.config.ts", CONFIG.replace("schedule", "scedule"));
    await expect(typeCheck()).rejects.toThrow("'scedule' does not exist");
    const declarations = stdout.split("\n").filter((file) => file.startsWith(types));
    expect(declarations).toContain(`${types}/src/config/define.d.ts`);
    for (const file of declarations) {
      expect(home.read(file), file).not.toMatch(/^(import|export) .*from "[^.]|import\("[^.]/m);
    }
    const installed = fs.readdirSync(path.join(types, "../../node_modules")).filter((name) => name !== ".bin");
    expect(installed).toEqual(["@photostructure", "jiti", "node-addon-api", "node-gyp-build"]);
  });

  it("installs globally from a git URL", { timeout: TIMEOUT_MS }, async () => {
    const home = makeHome({ recorded: true });
    const clone = freshClone(home);
    const git = (...args) =>
      runIn(home, clone, ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
    await git("init");
    await git("add", "--all");
    await git("commit", "--message", "Everything");
    await runIn(home, home.dir, [
      "npm",
      "install",
      "--global",
      "--install-links",
      "--allow-git=all",
      `git+file://${clone}`,
    ]);
    await expectInstalledCopyToSave(home);
  });

  it("leaves a command that works or says what to do, when npm's scripts are off", {
    timeout: TIMEOUT_MS,
  }, async () => {
    const home = makeHome();
    await runIn(home, freshClone(home), ["npm", "install", "--global", "--install-links", "--ignore-scripts", "."]);
    const { exitCode, stdout, stderr } = await runIn(home, home.dir, [
      home.at("global/bin/agentcron"),
      "--version",
    ]).catch((error) => error);
    // npm 10 builds a folder whatever that flag says.
    const npm = await runIn(home, home.dir, ["npm", "--version"]);
    if (Number.parseInt(npm.stdout, 10) <= 10)
      expect(stdout).toBe(JSON.parse(home.read("src/agentcron/package.json")).version);
    else expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/was not built.*--ignore-scripts=false/)]);
  });

  it("starts from a fresh clone with `npm start` alone, and then installs globally from there", {
    timeout: TIMEOUT_MS,
  }, async () => {
    const home = makeHome();
    const clone = freshClone(home);
    const start = async () => (await runIn(home, clone, ["npm", "start"])).stdout;

    const withoutSessions = await start();
    expect(withoutSessions).toContain("This machine has no agent sessions");
    expect(notesIn(/temporary vault, (.*):/.exec(withoutSessions)[1])).toHaveLength(3);
    expect([home.at("2ndBrain"), home.at(".llm")].filter(fs.existsSync)).toEqual([]);

    fs.cpSync(path.join(FIXTURES, "recorded"), home.dir, { recursive: true });
    expect(await start()).toContain(`Your notes are in ${home.at("2ndBrain")}`);
    expect(notesIn(home.at("2ndBrain"))).toHaveLength(27);

    const ownConfig = home.configure({ vault: "~/mine", exclude: ["/home/dev/proj"] });
    expect(await start()).toContain(`Your notes are in ${home.at("mine")}`);
    expect(notesIn(home.at("mine"))).toHaveLength(5);

    fs.rmSync(ownConfig);
    await runIn(home, clone, ["npm", "install", "--global", "--install-links", "."]);
    await expectInstalledCopyToSave(home);
  });
});
