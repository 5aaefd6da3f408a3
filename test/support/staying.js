// A `tick --stay` whose clock the test moves, so that an hour takes seconds.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { BIN, USE_CODE_CACHE, until } from "./home.js";

export const STEERED_CLOCK = `--require ${JSON.stringify(path.join(import.meta.dirname, "steered-clock.cjs"))}`;

/** Starts with a tick at `startMs`. Resolves once that is over. */
export async function startStay(home, startMs, { bin = BIN, preload = "", flags = [], env } = {}) {
  const [clock, napping] = [home.at("clock"), home.at("clock.napping")];
  const setClock = (ms) => fs.renameSync(home.write("clock.next", String(ms - Date.now())), clock);
  let result;
  const untilNap = () => {
    const shift = home.read(clock);
    return until(() => result || (fs.existsSync(napping) && home.read(napping).startsWith(`${shift} `)));
  };
  setClock(startMs);
  const child = execa(process.execPath, [bin, "tick", "--stay", ...flags], {
    cwd: home.dir,
    reject: false,
    extendEnv: false,
    env: { ...home.env, NODE_OPTIONS: `${USE_CODE_CACHE} ${STEERED_CLOCK} ${preload}`, CLOCK_FILE: clock, ...env },
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const ended = child.then((ending) => (result = ending));
  onTestFinished(() => child.kill("SIGKILL") && ended);
  await untilNap();
  return {
    child,
    ended,
    get stderr() {
      return stderr;
    },
    hasLeft: () => result !== undefined,
    /** Moves the clock, and waits until the process naps again or has left. */
    moveTo(ms) {
      setClock(ms);
      return untilNap();
    },
    /** In bytes, as of the last move. */
    liveMemory: () => Number(home.read(napping).split(" ")[1]),
  };
}
