import type { Settings } from "../../src/context.ts";
import { type Survey, surveyAgents } from "../../src/live/survey.ts";
import { readProcessTable } from "../../src/os/processes/read.ts";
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
): Promise<Scene> {
  const table = await readProcessTable();
  const panes = servers.flatMap((server) => server.panes);
  const [survey] = await Promise.all([surveyAgents(sources, table, panes), correctFromShells(panes, table)]);
  return { table, survey, home, keepFlags };
}
