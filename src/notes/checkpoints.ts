// Where reading stopped in each large session. Only ever a short cut: the note says what has been saved.
import fs from "node:fs";
import path from "node:path";
import { shortHash } from "../base/hash.ts";
import { copiesOf } from "../catalog/list.ts";
import type { WorkContext } from "../context.ts";
import { listNames } from "../os/files.ts";
import { readState, type StateFormat, writeState } from "../os/versioned.ts";
import type { SessionRef } from "../sessions/session.ts";
import { MIN_GROWING_BYTES } from "../sessions/store.ts";
import { vaultStatePath } from "../vault/vault.ts";
import type { FeedState } from "./feed.ts";

/** A smaller transcript is read again in about the time that its checkpoint takes to store. */
const MIN_FINISHED_BYTES = 4 * 2 ** 20;

const checksumOf = (feed: unknown = null) => shortHash(JSON.stringify(feed));
const forget = () => ({ checksum: checksumOf() });

/** The checksum stands in for validating every field. */
const FORMAT: StateFormat<{ feed?: FeedState; checksum: string }> = {
  // An older checkpoint costs one full read, which also finds what newer readers see in the rows.
  migrations: [forget, forget, forget],
  check: ({ feed, checksum }) => (checksum === checksumOf(feed) ? { feed: feed as FeedState, checksum } : undefined),
};

const folderOf = ({ settings }: WorkContext) => vaultStatePath(settings, "checkpoints");
const nameOf = (ref: SessionRef) => `${shortHash(ref.id + ref.path)}.json`;

export function readCheckpoint(context: WorkContext, ref: SessionRef): FeedState | undefined {
  const access = { warn: (message: string) => context.log.warn(message), readOnly: context.dryRun };
  return readState(path.join(folderOf(context), nameOf(ref)), FORMAT, access)?.feed;
}

export const isWorthCheckpoint = ({ bytes }: SessionRef, { isGrowing }: { isGrowing: boolean }) =>
  bytes >= (isGrowing ? MIN_GROWING_BYTES : MIN_FINISHED_BYTES);

export function writeCheckpoint(context: WorkContext, ref: SessionRef, feed: FeedState): void {
  if (context.dryRun) return;
  writeState(path.join(folderOf(context), nameOf(ref)), FORMAT, { feed, checksum: checksumOf(feed) });
}

/** Deletes those of all other sessions. */
export function keepCheckpoints(context: WorkContext, sessions: readonly SessionRef[]): void {
  if (context.dryRun) return;
  const large = sessions.flatMap(copiesOf).filter((ref) => isWorthCheckpoint(ref, { isGrowing: true }));
  const wanted = new Set(large.map(nameOf));
  const folder = folderOf(context);
  for (const name of listNames(folder)) if (!wanted.has(name)) fs.rmSync(path.join(folder, name), { force: true });
}
