import { agentOf } from "../agents/registry.ts";
import { readRecord } from "../archive/record.ts";
import { ifReadable } from "../base/errors.ts";
import type { SessionRef } from "../sessions/session.ts";
import type { Catalog } from "./catalog.ts";

/** An id goes on a command line, where it must not read as a flag. */
export const SAFE_ID = /^\w[\w.-]*$/;

/** Whether `agentcron resume` has what it needs. A session that is only a note has no `ref`, and never has. */
export function isResumable(catalog: Catalog, ref: SessionRef | undefined): boolean {
  return ref !== undefined && ifReadable(() => findObstacle(catalog, ref) === undefined) === true;
}

/** Why the session's client could not open it, even with the archive's help. Unpacks nothing. */
export function findObstacle(catalog: Catalog, ref: SessionRef): string | undefined {
  const { label, store } = agentOf(ref);
  const record = ref.archivedIn ? readRecord(ref.archivedIn) : undefined;
  if (ref.unresumable) return ref.unresumable;
  if (!SAFE_ID.test(ref.id)) return `Its file's name is no id that ${label} would know.`;
  if (record ? record.store !== ref.agent : ref.store !== store) return `Its rows are not in ${label}'s own format.`;
  const lost = record?.parents.find((id) => !catalog.listing.sessions.some((other) => other.id === id));
  if (lost) return `Its earlier turns lie in the session ${lost}, which has no transcript and no archived copy.`;
  const transcripts = record?.files.filter(({ isTranscript }) => isTranscript) ?? [];
  return transcripts.toSorted((a, b) => a.modifiedMs - b.modifiedMs).at(-1)?.damage;
}
