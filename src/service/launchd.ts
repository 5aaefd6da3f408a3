import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchdLogFile } from "../base/paths.ts";
import { quoteWord } from "../base/quote.ts";
import { fail, ok } from "../job.ts";
import { ask, demand, type ServiceManager } from "./manager.ts";
import { renderPlist } from "./render.ts";

const SERVICES = ["tick", "shutdown", "login", "probe"] as const;
type Service = (typeof SERVICES)[number];

/** Together they outlast the listener's ExitTimeOut. */
const BOOTSTRAP_ATTEMPTS = 50;
const BOOTSTRAP_PAUSE_MS = 500;

export function launchdManager(home: string): ServiceManager {
  const folder = path.join(home, "Library/LaunchAgents");
  const domain = `gui/${process.getuid?.()}`;
  const target = (service: Service) => `${domain}/agentcron.${service}`;
  const isLoaded = async (service: Service) => (await ask(["launchctl", "print", target(service)])).ok;

  /** launchd reads a file only as it loads it, and refuses to while the old process is still exiting. */
  async function reload(service: Service): Promise<void> {
    const bootstrap = ["launchctl", "bootstrap", domain, path.join(folder, `agentcron.${service}.plist`)];
    if (await isLoaded(service)) {
      await ask(["launchctl", "bootout", target(service)]);
      for (let attempt = 1; attempt < BOOTSTRAP_ATTEMPTS; attempt++) {
        if ((await ask(bootstrap)).ok) return;
        await sleep(BOOTSTRAP_PAUSE_MS);
      }
    }
    await demand(bootstrap);
  }

  return {
    platform: "launchd",
    folder,
    resultDelayMs: { tick: 45_000, probe: 45_000 },
    render: renderPlist,
    async whyUnavailable() {
      const { ok, complaint } = await ask(["launchctl", "print", domain]);
      return ok ? undefined : `${complaint}; launchd runs agents only after a login at the screen`;
    },
    async register() {
      // A disable outlasts reboots, and blocks loading.
      for (const service of SERVICES) await demand(["launchctl", "enable", target(service)]);
      await reload("probe");
    },
    async start() {
      // Loading runs a tick. It would also run the login jobs, so that file is left for the next login.
      await reload("shutdown");
      await reload("tick");
    },
    startProbe: () => ask(["launchctl", "kickstart", "-k", target("probe")]),
    async remove(removeFiles) {
      for (const service of SERVICES) await ask(["launchctl", "bootout", target(service)]);
      removeFiles();
    },
    isTimerLoaded: () => isLoaded("tick"),
    async check() {
      const name = "shutdown hook";
      if (await isLoaded("shutdown")) {
        return [ok(name, "Loaded. On macOS it is best effort; the periodic snapshot is the guarantee.")];
      }
      const fix = "Run `agentcron install`, and allow it under System Settings > General > Login Items.";
      return [fail(name, "agentcron.shutdown is not loaded.", fix)];
    },
    inspectCommand: (service) => `launchctl print ${target(service)}; tail ${quoteWord(launchdLogFile(home))}`,
  };
}
