// A config that cannot be looked at is broken, and one that changes its place or form is still the same config.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { shortHash } from "../../src/base/hash.ts";
import { ConfigError } from "../../src/config/config.ts";
import { importScript } from "../../src/config/import-script.ts";
import { locateConfig } from "../../src/config/locate.ts";
import { configKey } from "../../src/config/remembered.ts";
import { FIXTURES } from "../support/home.js";
import { runnerHome } from "../support/runner.js";

const CONFIG = ".config/agentcron/agentcron.config.json";
const RECORD = ".local/state/agentcron/install.json";

function link(home, name, target) {
  fs.mkdirSync(path.dirname(home.at(name)), { recursive: true });
  fs.rmSync(home.at(name), { recursive: true, force: true });
  fs.symlinkSync(home.at(target), home.at(name));
}

describe("a config that cannot be looked at", () => {
  it.each([
    [".config", "gone"],
    [".config/agentcron", "gone"],
    [".config/agentcron", ".config/agentcron"],
    [RECORD, "gone"],
  ])("is not taken for none when %s is a link to %s", (name, target) => {
    const home = runnerHome();
    link(home, name, target);
    expect(() => locateConfig({ home: home.dir, env: {} })).toThrow(ConfigError);
  });

  it("is not taken for none when the record of it is damaged", () => {
    const home = runnerHome();
    home.write(RECORD, '{"version":1,"configFi');
    expect(() => locateConfig({ home: home.dir, env: {} })).toThrow("the installed config is unknown");
  });

  it("stops a save, and names the link's target", async () => {
    const home = runnerHome();
    link(home, CONFIG, "gone.json");
    const stderr = expect.stringContaining("gone.json, which is not there");
    expect(await home.run(["run", "session-save"])).toMatchObject({ exitCode: 2, stderr });
  });
});

describe("what is stored for a config", () => {
  it("follows it through a new target, another spelling and another format", async () => {
    const home = runnerHome();
    const isPaused = async (...flags) => (await home.json(["status", ...flags])).jobs[0].paused;
    for (const name of ["1.json", "2.json", "other.json"]) home.write(name, "{}");
    link(home, CONFIG, "1.json");
    await home.run(["pause"]);
    expect(await isPaused("--config", home.at("1.json"))).toBe(true);
    link(home, CONFIG, "2.json");
    expect(await isPaused()).toBe(true);
    fs.renameSync(home.at(CONFIG), home.at(CONFIG.replace("json", "yaml")));
    link(home, CONFIG.replace("json", "yaml"), path.basename(home.write("3.yaml", "{}")));
    expect(await isPaused()).toBe(true);
    expect(await isPaused("--config", home.at("other.json"))).toBe(false);
  });

  it("is found under the key that version 1 gave it, even if the link has changed since", () => {
    const home = runnerHome();
    vi.stubEnv("HOME", home.dir);
    const text = JSON.stringify({ settings: { configFile: home.at(CONFIG) } });
    const stored = { version: 1, text, hash: shortHash(text), stamps: {}, savedMs: 0 };
    home.write(".local/state/agentcron/configs/earlier.json", JSON.stringify(stored));
    link(home, CONFIG, path.basename(home.write("new.json", "{}")));
    expect(configKey(home.at(CONFIG))).toBe("earlier");
  });

  it("is found under the key that version 2 gave it", () => {
    const home = runnerHome();
    vi.stubEnv("HOME", home.dir);
    const sample = fs.readFileSync(path.join(FIXTURES, "stored/runner/last-valid-config-v2.json"));
    home.write(".local/state/agentcron/configs/earlier.json", sample);
    expect(configKey("/home/dev/agentcron.config.json")).toBe("earlier");
  });
});

it("knows each file that a script imports, also through ES modules and links", async () => {
  const home = runnerHome();
  vi.stubEnv("HOME", home.dir);
  home.write("store/deep.mjs", "export default 1;");
  link(home, "deep.mjs", "store/deep.mjs");
  home.write("times.mjs", 'export { default } from "./deep.mjs";');
  const sources = [];
  const config = home.write("c.ts", 'import n from "./times"; export default { n };');
  await importScript(config, { api: {}, readOnly: true, onSource: (file) => sources.push(file) });
  expect(sources).toEqual(expect.arrayContaining([home.at("times.mjs"), home.at("deep.mjs")]));
});
