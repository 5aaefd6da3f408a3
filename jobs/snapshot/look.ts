import type { Settings } from "../../src/job.ts";
import { surveyAgents } from "../../src/live/survey.ts";
import { readProcessTable } from "../../src/os/processes/read.ts";
import type { Server } from "../../src/tmux/panes.ts";
import type { Scene } from "./capture.ts";

/** The processes and agents of this moment. */
export async function readScene(
  servers: readonly Server[],
  { sources, home }: Pick<Settings, "sources" | "home">,
  keepFlags: readonly string[] = [],
): Promise<Scene> {
  const table = await readProcessTable();
  const panes = servers.flatMap((server) => server.panes);
  return { table, survey: await surveyAgents(sources, table, panes), home, keepFlags };
}
