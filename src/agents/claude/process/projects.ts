// The few questions about transcripts that matching needs, answered without listing every project.
import path from "node:path";
import { ifReadable } from "../../../base/errors.ts";
import { getOrMake } from "../../../base/group.ts";
import { asObject, asString } from "../../../base/json.ts";
import { peekNames, peekStats } from "../../../os/files.ts";
import { describeFile, findTranscripts, type TranscriptFile } from "../../../sessions/transcript-files.ts";
import { asSessionId } from "../../arguments.ts";
import { peekRow, readTail } from "../../peek.ts";

/** Longer folder names are cut here and given a hash. */
const MAX_FOLDER_NAME = 200;

/** Some file systems keep times to two seconds. */
const COARSE_TIME_MS = 2000;

/** By folder, for a process that asks again every minute. A folder whose time has not changed has gained no file. */
const lastListings = new Map<string, { folderMs: number; files: TranscriptFile[] }>();

export class Projects {
  readonly #root: string;
  readonly #listed = new Map<string, TranscriptFile[]>();

  constructor(dir: string) {
    this.#root = path.join(dir, "projects");
  }

  /** The sessions filed under a directory, newest first. */
  filedUnder(cwd: string): TranscriptFile[] {
    return getOrMake(this.#listed, cwd, () => {
      const name = folderName(cwd);
      const cut = `${cutFolderName(cwd)}-`;
      const folders =
        name.length > MAX_FOLDER_NAME ? peekNames(this.#root).filter((other) => other.startsWith(cut)) : [name];
      const files = folders.flatMap((folder) => findTranscripts(path.join(this.#root, folder), 0));
      return files.filter(({ stem }) => asSessionId(stem)).sort((a, b) => b.modifiedMs - a.modifiedMs);
    });
  }

  /** `filedUnder`, less files that are known to be older, which spares a look at each of them. */
  maybeCreatedSince(sinceMs: number, cwd: string): TranscriptFile[] {
    const folder = path.join(this.#root, folderName(cwd));
    const folderMs = peekStats(folder)?.mtimeMs;
    if (folderMs === undefined || Date.now() - folderMs < COARSE_TIME_MS) return this.filedUnder(cwd);
    if (folderMs < sinceMs - COARSE_TIME_MS) return [];
    const known = lastListings.get(folder);
    const files = known?.folderMs === folderMs ? known.files : this.filedUnder(cwd);
    lastListings.set(folder, { folderMs, files });
    return files
      .filter(({ modifiedMs }) => modifiedMs >= sinceMs - COARSE_TIME_MS)
      .flatMap((file) => ifReadable(() => describeFile(file.path)) ?? [])
      .sort((a, b) => b.modifiedMs - a.modifiedMs);
  }

  /** A session stays in its first folder when it is resumed elsewhere. */
  find(sessionId: string, cwd = ""): TranscriptFile | undefined {
    const look = (folder: string) =>
      ifReadable(() => describeFile(path.join(this.#root, folder, `${sessionId}.jsonl`)));
    return look(folderName(cwd)) ?? peekNames(this.#root).map(look).find(Boolean);
  }
}

/** Whether a client of this kind, in this directory, could have written it. Folder names are lossy, so rows decide. */
export function couldBelongTo(file: TranscriptFile, cwd: string, { headless }: { headless: boolean }): boolean {
  const row = peekRow(file.path, (candidate) => candidate.cwd);
  if (!row) return !headless;
  const startedIn = asString(row.cwd) ?? "";
  const isNamesake = startedIn !== cwd && cutFolderName(startedIn) === cutFolderName(cwd);
  return !isNamesake && !row.isSidechain && /^sdk/.test(asString(row.entrypoint) ?? "") === headless;
}

/** When the /clear that began this session was typed, if one began it. */
export function clearedAtMs(file: TranscriptFile): number | undefined {
  const first = peekRow(file.path, (row) => row.type === "user" && !row.isMeta);
  const isClear = asString(asObject(first?.message).content)?.startsWith("<command-name>/clear<");
  return isClear ? Date.parse(asString(first?.timestamp) ?? "") : undefined;
}

/** A client writes its totals as it leaves a session. */
export function wasLeft(file: TranscriptFile): boolean {
  return readTail(file.path).at(-1)?.type === "cost-state";
}

const folderName = (cwd: string) => cwd.replace(/[^A-Za-z0-9]/g, "-");
const cutFolderName = (cwd: string) => folderName(cwd).slice(0, MAX_FOLDER_NAME);
