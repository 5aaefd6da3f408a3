// `archive --forget`.

import fs from "node:fs";
import path from "node:path";
import { type AgentName, isAgentName } from "../../src/agents/registry.ts";
import { archiveDirOf } from "../../src/archive/location.ts";
import { listEntries, type SessionRecord, sessionFolder, writeRecord } from "../../src/archive/record.ts";
import { checkMounted } from "../../src/archive/state.ts";
import { Failure } from "../../src/base/errors.ts";
import { listOf } from "../../src/base/text.ts";
import { KnownSessions } from "../../src/catalog/known.ts";
import type { WorkContext } from "../../src/context.ts";
import { removeTree, workingDirectory } from "../../src/os/files.ts";
import { createFolder, listSetAside, removeFolder } from "./folders.ts";
import { surveyArchive } from "./survey.ts";
import { withArchive } from "./turns.ts";

export async function forgetSession(context: WorkContext, query: string): Promise<string[]> {
  const { settings, dryRun } = context;
  const { llmDir, archiveDirs = [] } = settings;
  // An earlier config may have filled the default folder.
  const earlier = [archiveDirOf({ llmDir })].filter((dir) => fs.existsSync(dir));
  const dirs = [...new Set([archiveDirOf(settings), ...archiveDirs, ...earlier])];
  for (const dir of dirs) checkMounted(dir, settings);
  // A copy with a damaged record, or in another folder, is in no listing of sessions and is known only by its whole id.
  const { id, agent } =
    dirs.flatMap(listEntries).find((entry) => entry.id === query) ??
    (await new KnownSessions(context).find(query, workingDirectory()));
  const items = dirs.flatMap((dir) => surveyArchive(dir, []));
  const hadCopy = items.some((item) => item.id === id && !item.record?.forgotten);
  const forks = [...new Set(items.filter(({ record }) => record?.parents.includes(id)).map((item) => item.id))];
  if (!isAgentName(agent)) throw new Failure(`The note of ${id} names no agent, so the archive has no copy of it.`);
  for (const dir of dryRun ? [] : dirs) await withArchive(dir, context, () => forget(dir, { id, agent }));
  const outcome = dryRun
    ? `Would remove any copy of ${id} from the archive, and not copy it again.`
    : `${hadCopy ? `Removed ${id} from the archive` : `The archive has no copy of ${id}`}, and it will not be copied again.`;
  const loss = `Without its transcript, ${listOf(forks)} cannot be resumed either: the earlier turns lie in it.`;
  return [outcome, ...(forks.length > 0 ? [loss] : [])];
}

function forget(dir: string, { id, agent }: { id: string; agent: AgentName }): void {
  const folder = sessionFolder(dir, { id, agent });
  // The files go first, so that this also works on a full disk.
  for (const entry of listEntries(dir)) if (entry.id === id) removeFolder(entry.folder);
  for (const aside of listSetAside(dir))
    if (path.basename(aside).startsWith(`${path.basename(folder)}.`)) removeTree(aside);
  const names = { id, agent, store: agent, dir: "", stamp: "" };
  const empty = { bytes: 0, modifiedMs: 0, verifiedMs: 0, parents: [], files: [], seen: {} };
  const record: SessionRecord = { ...names, ...empty, forgotten: true };
  createFolder(folder, (staging) => writeRecord({ folder: staging, record }));
}
