// Reads sessions that are stored as JSON lines which only grow, and goes on from where an earlier read stopped.

import fs from "node:fs";
import { ifReadable } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { withFile } from "../os/files.ts";
import { decodeState, encodeState, formatWhere } from "../os/versioned.ts";
import { EventLog, type TitlePlace } from "./event-log.ts";
import { isCompressed, readLines } from "./lines.ts";
import { parseRow, readRows, rowsAfterTear } from "./rows.ts";
import type { Bookmark, SessionFacts } from "./session.ts";
import type { Store } from "./store.ts";

/** Its checksum stands in for checking the fields. A bookmark that no migration can serve costs one full read. */
const BOOKMARK_FORMAT = formatWhere<StoredBookmark>(({ facts }) => Boolean(asObject(facts).usage));
const SEAL_BYTES = 512;

interface AppendedFormat<Session, State> {
  /** The stretches of file that make up the session's history, in order. Default: its one file. */
  segments?(session: Session): Segment[];
  /** `saved` is what an earlier parser's `state` held. */
  makeParser(log: EventLog, session: Session, saved?: State): Parser;
  titleIn?(row: JsonObject): string | undefined;
}

export interface Segment {
  file: string;
  /** Set for history that a fork takes from another session's file: the ordinal at which it stops. */
  inheritedBefore?: number;
}

export interface Parser {
  read(row: JsonObject, segment: Segment): void;
  /**
   * A cheaper reading of a line that is mostly bulk we never use. It must lead to the same events as the whole
   * row would, and give undefined for any line that it does not know exactly.
   */
  skim?(bytes: Buffer): JsonObject | undefined;
  /** Called when the rows run out, for a format in which only the lack of a next row ends a turn. */
  caughtUp?(): void;
  /** Plain JSON of bounded size, with no transcript text in it. */
  state(): unknown;
}

interface StoredBookmark {
  positions: ReturnType<typeof positionIn>[];
  facts: SessionFacts;
  title?: TitlePlace;
  parser: unknown;
}

/** `Session` is what the same store lists. */
export function readAppended<Session, State>(format: AppendedFormat<Session, State>): Store["open"] {
  return (ref, bookmark) => {
    const segments = format.segments?.(ref as Session) ?? [{ file: ref.path }];
    const saved = usableBookmark(bookmark, segments);
    const offsets = saved?.positions.map(({ offset }) => offset) ?? [0];
    const log = new EventLog(saved?.facts ?? {}, ({ segment, offset }) => {
      const file = segments[segment]?.file;
      const [row] = file ? readRows(file, offset) : [];
      return row ?? {};
    });
    if (saved?.title) log.offerTitle(saved.title, format.titleIn?.(log.rowAt(saved.title)));
    if (ref.title) log.offerTitle({ rank: Number.POSITIVE_INFINITY, segment: 0, offset: 0 }, ref.title);
    const parser = format.makeParser(log, ref as Session, saved?.parser as State | undefined);

    return {
      resumed: saved !== undefined,
      facts: log.facts,
      events: () => readEvents(parser, log, segments, offsets),
      bookmark() {
        const positions = segments.slice(0, offsets.length).map(({ file }, at) => positionIn(file, offsets[at] ?? 0));
        const title = ref.title ? undefined : log.titlePlace;
        const facts = { ...log.facts, title: undefined };
        const json = encodeState(BOOKMARK_FORMAT, { positions, facts, title, parser: parser.state() });
        return { json, checksum: shortHash(json) };
      },
    };
  };
}

/** `offsets` says how far each segment that was begun has been read, and is kept up to date. */
function* readEvents(parser: Parser, log: EventLog, segments: Segment[], offsets: number[]) {
  for (const [index, segment] of segments.entries()) {
    if (index < offsets.length - 1) continue;
    log.place.segment = index;
    offsets[index] ??= 0;
    for (const { bytes, start, end, finished } of readLines(segment.file, offsets[index])) {
      const row = bytes && ((finished && parser.skim?.(bytes)) || parseRow(bytes));
      // A last line with no newline may still be being written, unless it is many rows with old Mac line ends.
      if (!row && !finished && !bytes?.includes("}\r{")) break;
      offsets[index] = end;
      log.place.offset = start;
      if (row) parser.read(row, segment);
      else log.facts.skippedLines++;
      for (const whole of !row && bytes && finished ? rowsAfterTear(bytes) : []) {
        log.place.offset = start + whole.at;
        parser.read(whole.row, segment);
      }
      for (let event = log.fresh.shift(); event; event = log.fresh.shift()) yield event;
    }
  }
  parser.caughtUp?.();
  yield* log.fresh.splice(0);
}

function usableBookmark(bookmark: Bookmark | undefined, segments: Segment[]): StoredBookmark | undefined {
  const json = bookmark?.json;
  if (typeof json !== "string" || shortHash(json) !== bookmark?.checksum) return undefined;
  const stored = ifReadable(() => decodeState(json, BOOKMARK_FORMAT, "A bookmark"));
  const stillHolds = stored?.positions.every(({ offset, seal }, index) => {
    const file = segments[index]?.file;
    return file !== undefined && positionIn(file, offset).seal === seal;
  });
  return stillHolds ? stored : undefined;
}

/** The seal changes if the bytes before `offset` were replaced. */
export function positionIn(file: string, offset: number): { offset: number; seal: string } {
  return withFile(file, {}, (descriptor) => {
    const end = isCompressed(file) ? fs.fstatSync(descriptor).size : offset;
    const length = Math.min(end, SEAL_BYTES);
    const sample = Buffer.alloc(2 * length);
    fs.readSync(descriptor, sample, 0, length, 0);
    fs.readSync(descriptor, sample, length, length, end - length);
    return { offset, seal: shortHash(sample.toString("latin1")) };
  });
}
