import type { Settings } from "../../src/context.ts";
import type { Survey } from "../../src/live/survey.ts";
import { Surveyor } from "../../src/live/surveyor.ts";
import type { ProcessTable } from "../../src/os/processes/table.ts";
import { correctFromShells } from "../../src/tmux/foreground.ts";
import type { Server } from "../../src/tmux/panes.ts";

/** The processes and agents of one moment. */
export interface Scene {
  table: ProcessTable;
  survey: Survey;
  home: string;
  keepFlags: readonly string[];
}

/** Also corrects the directories of the servers' panes. */
export async function readScene(
  servers: readonly Server[],
  { sources, home }: Pick<Settings, "sources" | "home">,
  keepFlags: readonly string[] = [],
  surveyor = new Surveyor(sources),
): Promise<Scene> {
  const table = await surveyor.table();
  const panes = servers.flatMap((server) => server.panes);
  const [survey] = await Promise.all([surveyor.agents(servers), correctFromShells(panes, table)]);
  return { table, survey, home, keepFlags };
}
