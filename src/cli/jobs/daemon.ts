import { describeError, EXIT } from "../../base/errors.ts";
import { describeSecond } from "../../base/time.ts";
import { recallConfig } from "../../config/remembered.ts";
import { minuteNow, napWithinMinute } from "../../os/awake-timer.ts";
import { type ExecOptions, exec } from "../../os/exec.ts";
import type { RunnerHost } from "../host.ts";
import { STOP_SIGNALS } from "../interruption.ts";
import { print, warn } from "../terminal.ts";
import { loadUnattended } from "./unattended-config.ts";

/** Does as a timer does: each minute it starts `tick --stay`, unless the last one still runs. */
export async function daemon(host: RunnerHost, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const { config, error } = await loadUnattended(host, { dryRun });
  // A config that once worked must not keep a restarted daemon from snapshotting. Each tick reports the fault.
  if (error && !recallConfig(error.file)) throw error;
  const { configFile } = config.settings;
  const flags = [...(configFile ? ["--config", configFile] : []), ...(dryRun ? ["--dry-run"] : [])];
  // By the path that was typed, which leads to the new files after an upgrade.
  const [, executable = host.app.executable] = process.argv;
  const call = (args: string[], options: ExecOptions) =>
    relay([process.execPath, executable, ...args, ...flags], options);

  const stopping = new AbortController();
  // Node undoes nohup's work, so a hangup is ignored here where no terminal is in use.
  const hasTerminal = process.stdout.isTTY || process.stderr.isTTY;
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (name !== "SIGHUP" || hasTerminal) stopping.abort(name);
    });
  }
  const { signal } = stopping;
  warn(
    `Ticking every minute with ${configFile ?? "the default config"}. SIGTERM runs the shutdown jobs; Ctrl-C only stops.`,
  );

  let staying: Promise<unknown> | undefined;
  for (let lastMinute: number | undefined; !signal.aborted; await napWithinMinute(signal)) {
    if (minuteNow() === lastMinute) continue;
    lastMinute = minuteNow();
    staying ??= call(["tick", "--stay", "--show-runs"], { signal }).finally(() => {
      staying = undefined;
    });
  }
  if (signal.reason === "SIGTERM") {
    process.exitCode = await call(["hook", "shutdown"], { env: { AGENTCRON_SIGNAL_AT: String(Date.now()) } });
  }
  await staying;
}

async function relay(argv: string[], options: ExecOptions): Promise<number> {
  const onLine: ExecOptions["onLine"] = (line, stream) =>
    (stream === "stdout" ? print : warn)(`${describeSecond(Date.now())}  ${line}`);
  try {
    return (await exec(argv, { ...options, maxOutputBytes: 0, onLine })).exitCode;
  } catch (error) {
    if (!options.signal?.aborted) warn(`agentcron: ${describeError(error)}`);
    return EXIT.failed;
  }
}
