import path from "node:path";
import { type Check, caution, fail, ok } from "../job.ts";
import { ask, demand, type ServiceManager } from "./manager.ts";
import { renderUnit } from "./render.ts";

const TIMER = "agentcron-tick.timer";
const TICK = "agentcron-tick.service";
const LISTENER = "agentcron-shutdown.service";
const STOP = "agentcron-stop.service";
const LOGIN = "agentcron-login.service";
const PROBE = "agentcron-probe.service";

const systemctl = (...args: string[]) => ["systemctl", "--user", ...args];
const isEnabled = async (unit: string) => (await ask(systemctl("is-enabled", unit))).ok;
const isActive = async (unit: string) => (await ask(systemctl("is-active", unit))).ok;

export function systemdManager(folder: string): ServiceManager {
  const units = [TIMER, TICK, LISTENER, STOP, LOGIN, PROBE];
  return {
    platform: "systemd",
    folder,
    // Starting the probe waits for its end, but a tick stays.
    resultDelayMs: { tick: 30_000, probe: 0 },
    render: renderUnit,
    async whyUnavailable() {
      const { ok, complaint } = await ask(systemctl("show", "--property=Version"));
      return ok ? undefined : complaint;
    },
    // By path, which also works when the manager does not share this shell's XDG_CONFIG_HOME.
    register: () => demand(systemctl("enable", ...units.map((unit) => path.join(folder, unit)))),
    async start() {
      await ask(systemctl("reset-failed", "agentcron-*"));
      await demand(systemctl("restart", TIMER, LISTENER));
      // Restarting this one would run the shutdown jobs.
      await demand(systemctl("start", STOP));
      // Not `start`, which would only join a tick that began under the old files.
      await ask(systemctl("restart", TICK));
    },
    startProbe: () => ask(systemctl("start", PROBE)),
    async remove(removeFiles) {
      await ask(systemctl("stop", TIMER, TICK, LISTENER));
      await ask(systemctl("disable", ...units));
      removeFiles();
      await demand(systemctl("daemon-reload"));
      // Only now that its ExecStop is forgotten, since this is no shutdown.
      await ask(systemctl("stop", STOP));
      await ask(systemctl("reset-failed", "agentcron-*"));
    },
    isTimerLoaded: async () => (await isActive(TIMER)) && (await isEnabled(TIMER)),
    check: () => Promise.all([checkHook(), checkLinger()]),
    inspectCommand: (service) => `journalctl --user -u agentcron-${service}.service`,
  };
}

async function checkHook(): Promise<Check> {
  const name = "shutdown hook";
  // Tried here too, because a refused listener looks active for a moment after each restart.
  const lock = await ask(["systemd-inhibit", "--what=shutdown", "--mode=delay", "--who=agentcron", "true"]);
  if (!lock.ok) {
    const denied = /denied|authenticat|polkit|PolicyKit/i.test(lock.complaint);
    const message = denied
      ? `logind refuses this user a delay lock, as it does without polkit (${lock.complaint}).`
      : `Cannot take a delay lock from logind: ${lock.complaint}.`;
    const fix = `${denied ? "Install polkit (the package is polkitd or polkit)" : "Start systemd-logind"}, then run \`agentcron install\`. Until then, only the periodic snapshot covers a reboot.`;
    return fail(name, message, fix);
  }
  for (const unit of [LISTENER, STOP]) {
    if (await isActive(unit)) continue;
    const fix = `Run \`agentcron install\`. If it stops again, see \`journalctl --user -u ${unit}\`.`;
    return fail(name, `${unit} is not running.`, fix);
  }
  for (const unit of [LISTENER, STOP, LOGIN]) {
    if (await isEnabled(unit)) continue;
    const message = `${unit} is disabled, so it will not start after the next boot.`;
    return fail(name, message, "Run `agentcron install`.");
  }
  return ok(name, "Running, and logind grants it a delay lock.");
}

async function checkLinger(): Promise<Check> {
  const { stdout } = await ask(["loginctl", "show-user", String(process.getuid?.()), "--property=Linger"]);
  if (stdout === "Linger=yes") return ok("linger", "Jobs also run while you are logged out.");
  const message =
    "Linger is off, so jobs run only while you are logged in, and a restored tmux ends with your last logout.";
  return caution("linger", message, "Run `loginctl enable-linger`.");
}
