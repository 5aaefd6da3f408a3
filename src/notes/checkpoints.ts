import fs from "node:fs";
import path from "node:path";
import { shortHash } from "../base/hash.ts";
import { copiesOf } from "../catalog/list.ts";
import type { WorkContext } from "../context.ts";
import { listFolder } from "../os/files.ts";
import { readState, type StateFormat, writeState } from "../os/versioned.ts";
import type { SessionRef } from "../sessions/session.ts";
import { MIN_GROWING_BYTES } from "../sessions/store.ts";
import { vaultStatePath } from "../vault/vault.ts";
import type { FeedState } from "./feed.ts";

/** A smaller transcript is read again in about the time that its checkpoint takes to store. */
const MIN_FINISHED_BYTES = 4 * 2 ** 20;

const forget = () => ({ checksum: shortHash("null") });

/** The checksum stands in for validating every field. */
const FORMAT: StateFormat<{ feed?: FeedState; checksum: string }> = {
  // An older checkpoint costs one full read, which also finds what newer readers see in the rows.
  migrations: [forget, forget, forget],
  check: ({ feed, checksum }) =>
    checksum === shortHash(JSON.stringify(feed ?? null)) ? { feed: feed as FeedState, checksum } : undefined,
};

/** Where reading stopped in each large session. Only ever a short cut: the note says what has been saved. */
export class Checkpoints {
  readonly #context: WorkContext;
  readonly #folder: string;

  constructor(context: WorkContext) {
    this.#context = context;
    this.#folder = vaultStatePath(context.settings, "checkpoints");
  }

  read(ref: SessionRef): FeedState | undefined {
    const { log, dryRun } = this.#context;
    return readState(this.#fileOf(ref), FORMAT, { warn: (message) => log.warn(message), readOnly: dryRun })?.feed;
  }

  write(ref: SessionRef, takeState: () => FeedState, { isGrowing }: { isGrowing: boolean }): void {
    const minimum = isGrowing ? MIN_GROWING_BYTES : MIN_FINISHED_BYTES;
    if (this.#context.dryRun || ref.bytes < minimum) return;
    const feed = takeState();
    writeState(this.#fileOf(ref), FORMAT, { feed, checksum: shortHash(JSON.stringify(feed)) });
  }

  /** Deletes those of sessions that have gone. */
  keepOnly(sessions: readonly SessionRef[]): void {
    if (this.#context.dryRun) return;
    const large = sessions.flatMap(copiesOf).filter(({ bytes }) => bytes >= MIN_GROWING_BYTES);
    const wanted = new Set(large.map((ref) => this.#fileOf(ref)));
    const files = listFolder(this.#folder).map(({ name }) => path.join(this.#folder, name));
    for (const file of files) if (!wanted.has(file)) fs.rmSync(file, { force: true });
  }

  #fileOf(ref: SessionRef): string {
    return path.join(this.#folder, `${shortHash(ref.id + ref.path)}.json`);
  }
}
