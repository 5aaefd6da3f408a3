import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { ROOT } from "./needs.js";

export const BIN = path.join(ROOT, "dist/agentcron.js");
export const FIXTURES = path.join(ROOT, "test/fixtures");
/** For NODE_OPTIONS. */
export const USE_CODE_CACHE = `--require ${JSON.stringify(path.join(import.meta.dirname, "code-cache.cjs"))}`;

const IS_MAC = process.platform === "darwin";
/** A Mac's own temporary folder takes over half of the 104 bytes that a socket's path may have. */
const TEMPORARY = IS_MAC ? "/tmp" : os.tmpdir();
const MAC_ENV = {
  PATH: `${path.join(import.meta.dirname, "macos")}:${process.env.PATH}`,
  // Apple's bash would otherwise open each pane with an advertisement for zsh.
  BASH_SILENCE_DEPRECATION_WARNING: "1",
};

/** A throwaway home, removed after the test. Its environment cannot reach the real home, tmux or session bus. */
export function makeHome({ recorded = false } = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(TEMPORARY, "agentcron-")));
  onTestFinished(() => removeHome(dir));
  if (recorded) fs.cpSync(path.join(FIXTURES, "recorded"), dir, { recursive: true });
  const env = { HOME: dir, PATH: process.env.PATH, TZ: "UTC", TMUX_TMPDIR: dir, ...(IS_MAC && MAC_ENV) };
  const at = (...parts) => path.join(dir, ...parts);
  return {
    dir,
    env,
    at,
    read: (name) => fs.readFileSync(path.resolve(dir, name), "utf8"),
    write(name, content, options) {
      const file = path.resolve(dir, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content, options);
      return file;
    },
    /** Writes the config that every command finds, also those that skip the working directory. */
    configure(config) {
      return this.write(".config/agentcron/agentcron.config.json", JSON.stringify(config));
    },
    /** Runs the built executable. Never rejects: look at `exitCode`. */
    run: (args, { preload = USE_CODE_CACHE, ...options } = {}) =>
      execa(process.execPath, [BIN, ...args], {
        cwd: dir,
        reject: false,
        ...(options.input === undefined && { stdin: "ignore" }),
        ...options,
        extendEnv: false,
        env: { ...env, ...options.env, NODE_OPTIONS: `${preload} ${options.env?.NODE_OPTIONS ?? ""}` },
      }),
  };
}

/** A detached run may still be writing in it. `maxRetries` would not do: it does not look for new files. */
function removeHome(dir) {
  return until(() => {
    try {
      fs.rmSync(dir, { recursive: true, force: true });
      return true;
    } catch (error) {
      if (error.code !== "ENOTEMPTY") throw error;
      return false;
    }
  });
}

/** Polls until `look` gives something truthy, and returns that. */
export async function until(look, { timeoutMs = 60_000 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${look}`);
    await sleep(50);
  }
}
