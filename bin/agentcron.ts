// One executable, five roles. Beyond the common code each loads only its own, since workers start often.
import { setMaxListeners } from "node:events";
import path from "node:path";
import { LOADER_COMMAND } from "../src/config/config.ts";
import { SUPERVISOR_COMMAND, WORKER_COMMAND } from "../src/runner/protocol.ts";

async function start(role: string | undefined): Promise<unknown> {
  if (role === "watch-shutdown") return (await import("../src/service/listener.ts")).watchShutdown();
  const app = (await import("./app.ts")).createApp(path.join(import.meta.dirname, "agentcron.js"));
  if (role === WORKER_COMMAND) return (await import("../src/runner/worker.ts")).work(app);
  if (role === LOADER_COMMAND) return (await import("../src/config/load-apart.ts")).serveLoad(app);
  const { main } = await import("../src/cli/main.ts");
  if (role === SUPERVISOR_COMMAND) return main(async () => (await import("../src/cli/jobs/tick.ts")).takeOver(app));
  return main(async () => (await import("../src/cli/program.ts")).runProgram(app));
}

// Any number of jobs and programs may wait on one abort signal, which Node would report as a leak.
setMaxListeners(0);
void start(process.argv[2]);
