// A file call on a dead mount blocks a process beyond any timer of its own, and the service manager starts no tick
// beside one that still runs. So a second thread ends a tick that has stopped moving.
import { Worker } from "node:worker_threads";
import { HOUR_MS, SECOND_MS } from "../base/duration.ts";
import { machinePath } from "../base/paths.ts";
import { peekModifiedMs } from "../os/files.ts";

/** Checks are counted, and not the time between them, so that sleep is no reason to end a tick. */
const LIMITS = { everyMs: 25 * SECOND_MS, checks: 3 };

const WATCH = `
  const { missed, marker, everyMs, checks } = require("node:worker_threads").workerData;
  setInterval(() => {
    if (Atomics.add(missed, 0, 1) < checks) return;
    try {
      require("node:fs").writeFileSync(marker, "", { mode: 0o600 });
      require("node:fs").writeSync(2, "agentcron: A tick was stuck, perhaps on a dead mount, and was ended.\\n");
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  }, everyMs);`;

const markerFile = () => machinePath(["tick-was-stuck"]);

/** Kills this process once the function that it gives has not been called for about a minute and a half. */
export function startWatchdog(): () => void {
  const missed = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  new Worker(WATCH, { eval: true, workerData: { missed, marker: markerFile(), ...LIMITS } }).unref();
  return () => void Atomics.store(missed, 0, 0);
}

/** The same look would block the next tick too, so for an hour the jobs run without one, each under its timeout. */
export function wasStuckLately(): boolean {
  return Math.abs(Date.now() - peekModifiedMs(markerFile())) < HOUR_MS;
}
