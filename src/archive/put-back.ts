// Returns a session's files to its client. A file that exists is never replaced.

import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { ifReadable } from "../base/errors.ts";
import type { WorkContext } from "../context.ts";
import { makePrivateFolder, removeAbandonedWrites, writeAtomic } from "../os/files.ts";
import { identifyProcess } from "../os/process-identity.ts";
import { readContent } from "../sessions/lines.ts";
import type { SessionRef } from "../sessions/session.ts";
import { type ArchivedFile, filesOf, withLinked } from "./contents.ts";
import { archiveDirOf } from "./location.ts";
import { compare, findDamage, orDamage } from "./packed.ts";
import { type ArchivedSession, findArchived } from "./record.ts";

/**
 * True if a transcript was missing. A session whose own transcript is there can still lack a file, or the session that
 * it was forked from.
 */
export function bringBack({ settings, dryRun, log }: WorkContext, ref: SessionRef, dir: string): boolean {
  const archived = ifReadable(() => findArchived(archiveDirOf(settings), ref));
  if (!archived) return false;
  const { restored, warnings } = putBack(archived, dir, { dryRun });
  for (const warning of warnings) log.warn(warning);
  return restored.length > 0;
}

/**
 * `dir` is the agent's folder, which need not be the one that the session came from. Throws `DamagedCopy`, before
 * anything is written, if a transcript that is needed is damaged. Gives the transcripts that were missing, of the
 * session and of those that it needs.
 */
export function putBack(session: ArchivedSession, dir: string, { dryRun = false } = {}) {
  const linked = withLinked(session, ({ record }) => record.parents.concat(record.successor ?? []));
  const { store } = AGENTS[session.record.store];
  const listed = store.list(dir, () => {});
  const warnings: string[] = [];
  const missing = linked.flatMap((one) => {
    // By name, in whichever folder they lie: with a second copy elsewhere, a client may find neither.
    const liveFiles = listed.flatMap(({ id, files }) => (id === one.record.id ? files : []));
    const present = new Map(liveFiles.map((file) => [path.basename(file, ".zst"), file]));
    const files = filesOf(one);
    const liveFileOf = (file: ArchivedFile) => file.isTranscript && present.get(path.basename(file.path));
    for (const file of one === session ? files : []) {
      const live = liveFileOf(file);
      const relation = live && orDamage(() => compare(file.read(), readContent(live)));
      if (relation === "shorter" || relation === "differs")
        warnings.push(
          `The archive has rows that ${live} no longer has. To resume with them, leave the client, run the archive job, move that file away and resume again.`,
        );
    }
    const isNeeded = files.some((file) => file.isTranscript && !liveFileOf(file));
    if (!isNeeded) return [];
    const placed = store.placeFiles?.(dir, files) ?? files;
    return placed.filter((file) => !liveFileOf(file) && !fs.existsSync(path.join(dir, file.path)));
  });

  const sound = missing.filter((file) => {
    const damage = findDamage(file.read());
    if (damage && file.isTranscript) throw damage;
    if (damage) warnings.push(`${damage.message} The session resumes without it.`);
    return !damage;
  });
  const transcripts = sound.filter(({ isTranscript }) => isTranscript);
  for (const file of transcripts.flatMap(({ leftOut }) => leftOut))
    warnings.push(
      `An earlier version of the transcript is not put back. \`gunzip -c\` shows what is left of it: ${file}`,
    );
  // The first file of a rewound thread would resume its abandoned turns by itself, so it is written last of all.
  const inOrder = [...sound.filter(({ isTranscript }) => !isTranscript), ...transcripts.toReversed()];
  for (const { path: name, read } of dryRun ? [] : inOrder) {
    const file = path.join(dir, name);
    makePrivateFolder(path.dirname(file));
    removeAbandonedWrites(path.dirname(file), (pid) => identifyProcess(pid) !== undefined);
    // It keeps the time of this write, since a client's clean-up would delete an old file again.
    writeAtomic(file, read(), { mode: 0o600, confirm: () => !fs.existsSync(file) });
  }
  return { restored: transcripts.map((file) => path.join(dir, file.path)), warnings };
}
