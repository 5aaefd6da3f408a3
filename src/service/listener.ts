// `agentcron watch-shutdown systemd|launchd [--config FILE]`, the one resident process. It imports no library, to stay
// small, and nothing late, since an upgrade may have replaced those files by then. A new process runs the hook.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { describeError, EXIT, Failure, UsageError } from "../base/errors.ts";
import { shutdownAnnounced, systemBusSocket } from "./logind.ts";

/** Posted as a logout begins, while applications still run, and when it can no longer be cancelled. The case is Apple's. */
const LOGOUT_KEYS = ["shutdownInitiated", "restartinitiated", "sulogoutinitiated", "logoutInitiated", "logoutNoReturn"];
const RESTART_DELAY_MS = 10_000;
const say = (message: string) => process.stderr.write(`${message}\n`);

export async function watchShutdown(): Promise<void> {
  const [executable = "", , platform, ...flags] = process.argv.slice(1);
  const hook = [executable, "hook", "shutdown", ...flags];
  try {
    if (platform === "systemd") await watchUnderSystemd(hook);
    else if (platform === "launchd") await watchUnderLaunchd(hook);
    else throw new UsageError("watch-shutdown is for service files, and takes systemd or launchd.");
  } catch (error) {
    say(describeError(error));
    process.exitCode = error instanceof Failure ? error.exitCode : EXIT.failed;
  }
}

/** The delay lock is held by our parent, systemd-inhibit, so returning lets the shutdown go on. */
async function watchUnderSystemd(hook: string[]): Promise<void> {
  await shutdownAnnounced(systemBusSocket(process.env), () => say("Listening for shutdown."));
  await runHook(hook);
}

/** A logout can be cancelled, so only SIGTERM ends the watch. */
async function watchUnderLaunchd(hook: string[]): Promise<void> {
  const terminated = new Promise((resolve) => process.on("SIGTERM", resolve));
  let running: Promise<void> | undefined;
  const stopWatching = watchLoginwindow(() => {
    running ??= runHook(hook).finally(() => {
      running = undefined;
    });
  });
  await terminated;
  stopWatching();
  await Promise.all([running, runHook(hook)]);
}

async function runHook(args: string[]): Promise<void> {
  const env = { ...process.env, AGENTCRON_SIGNAL_AT: String(Date.now()) };
  // argv0 is the lasting path that the service names. execPath is the version behind it, which an upgrade removes.
  const child = spawn(process.argv0, args, { env, stdio: ["ignore", "inherit", "inherit"] });
  await once(child, "exit").catch((error) => say(`Cannot run the shutdown jobs. ${describeError(error)}`));
}

/** Calls `onLogout` whenever macOS starts to end the session, until the returned function is called. */
function watchLoginwindow(onLogout: () => void): () => void {
  let notifyutil: ChildProcess;
  let restart: NodeJS.Timeout | undefined;
  const start = () => {
    const watches = LOGOUT_KEYS.flatMap((key) => ["-w", `com.apple.system.loginwindow.${key}`]);
    notifyutil = spawn("notifyutil", watches, { stdio: ["ignore", "pipe", "inherit"] });
    notifyutil.stdout?.on("data", (output) => String(output).includes("com.apple.") && onLogout());
    notifyutil.on("error", (error) => say(`Cannot hear loginwindow, only SIGTERM: ${error.message}`));
    // A shutdown may end notifyutil before it signals us, so its end must not be ours.
    notifyutil.on("close", () => {
      restart = setTimeout(start, RESTART_DELAY_MS);
    });
  };
  start();
  return () => {
    clearTimeout(restart);
    notifyutil.removeAllListeners("close").kill();
  };
}
