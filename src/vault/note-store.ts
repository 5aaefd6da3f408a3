import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { Failure } from "../base/errors.ts";
import { ifPresent, listFolder, makeFolder, realPath, removeAbandonedWrites, writeAtomic } from "../os/files.ts";
import { evictedName, isEvicted } from "./icloud.ts";
import { comparableName } from "./names.ts";
import { addToIndex, identifyNote, type ScanOptions, scanVault, type VaultIndex } from "./scan.ts";

/** Far beyond what Obsidian can open, and short of what a string can hold. */
const MAX_NOTE_BYTES = 256 * 2 ** 20;
const ATTACHMENT = /\.(?!md$)[a-z]\w{1,5}$/i;

/** A note as it was last read or written. */
export interface NoteFile {
  /** Relative to the vault. */
  path: string;
  text: string;
}

/** Someone else wrote the note after we read it. Nothing was replaced. */
export class EditConflict extends Failure {}

/** Reads and writes the notes of one vault, for the holder of its lock. */
export class NoteStore {
  readonly #vault: string;
  readonly #dryRun: boolean;
  readonly #scanOptions: ScanOptions;
  /** Each folder's names as they are spelt, by how they compare. */
  readonly #namesByFolder = new Map<string, Map<string, string>>();
  readonly #preparedFolders = new Set<string>();
  #index: VaultIndex | undefined;

  constructor(vault: string, { dryRun, ...scanOptions }: { dryRun: boolean } & ScanOptions) {
    this.#scanOptions = { ...scanOptions, readOnly: dryRun };
    this.#vault = vault;
    this.#dryRun = dryRun;
  }

  /** Scans the vault at first use. */
  get index(): VaultIndex {
    this.#index ??= scanVault(this.#vault, this.#scanOptions);
    return this.#index;
  }

  /** A folder or note of the vault that cannot be read, so that a note which was not found may yet be there. */
  get blindSpot(): string | undefined {
    const hidden = this.index.unreadable.find((file) => file !== "lost+found" && !ATTACHMENT.test(file));
    return hidden && this.locate(hidden);
  }

  /** Forgets what it has seen, after a sign that the user is moving or editing notes right now. */
  refresh(): void {
    this.#index = undefined;
    this.#namesByFolder.clear();
  }

  locate(relative: string): string {
    return path.join(this.#vault, relative);
  }

  read(relative: string): NoteFile | undefined {
    const file = this.locate(relative);
    const stats = ifPresent(() => fs.statSync(file));
    if (!stats && isEvicted(file))
      throw new Failure(`${file} is in iCloud and not on this machine. Open it, or keep the vault downloaded.`);
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_NOTE_BYTES) throw new Failure(`${file} is too large to edit, so it was left alone.`);
    const bytes = ifPresent(() => fs.readFileSync(file));
    // Decoding would replace the odd bytes, and writing back would then lose them.
    if (bytes && !isUtf8(bytes)) throw new Failure(`${file} is not UTF-8, so it was left alone. Save it as UTF-8.`);
    return bytes && { path: relative, text: bytes.toString() };
  }

  isTaken(relative: string): boolean {
    return this.#namesIn(path.dirname(relative)).has(comparableName(path.basename(relative)));
  }

  /** `stem.md`, else `stem 2.md` and so on. `isOurs` may accept a file that already exists. */
  firstFree(stem: string, isOurs?: (relative: string) => boolean): string {
    for (let copy = 1; ; copy++) {
      const file = copy === 1 ? `${stem}.md` : `${stem} ${copy}.md`;
      if (!this.isTaken(file) || isOurs?.(file)) return file;
    }
  }

  /** The folder as the vault already spells it. One that differs only in case is the same folder on most machines. */
  spell(folder: string): string {
    return folder
      .split("/")
      .reduce((parent, name) => path.join(parent, this.#namesIn(parent).get(comparableName(name)) ?? name), ".");
  }

  create(relative: string, text: string): NoteFile {
    const file = this.locate(relative);
    this.#write(file, text, { confirm: () => !fs.existsSync(file) });
    for (let made = relative; made !== "."; made = path.dirname(made)) {
      this.#namesIn(path.dirname(made)).set(comparableName(path.basename(made)), path.basename(made));
    }
    if (this.#index) addToIndex(this.#index, relative, identifyNote(text));
    return { path: relative, text };
  }

  replace(note: NoteFile, text: string): NoteFile {
    const file = realPath(this.locate(note.path));
    if (!this.#dryRun) {
      const mode = ifPresent(() => fs.statSync(file).mode & 0o777);
      // A rename would replace a note that the user has made read-only.
      ifPresent(() => fs.accessSync(file, fs.constants.W_OK));
      this.#write(file, text, { mode, confirm: () => ifPresent(() => fs.readFileSync(file, "utf8")) === note.text });
    }
    return { path: note.path, text };
  }

  #write(file: string, text: string, options: { mode?: number; confirm(): boolean }): void {
    if (this.#dryRun) return;
    const folder = path.dirname(file);
    if (!this.#preparedFolders.has(folder)) removeAbandonedWrites(folder);
    this.#preparedFolders.add(folder);
    if (options.mode === undefined) makeFolder(folder);
    if (!writeAtomic(file, text, options)) throw new EditConflict(`${file} kept changing while it was being saved.`);
  }

  #namesIn(folder: string): Map<string, string> {
    const names =
      this.#namesByFolder.get(folder) ??
      new Map(listFolder(this.locate(folder)).map(({ name }) => [comparableName(evictedName(name) ?? name), name]));
    this.#namesByFolder.set(folder, names);
    return names;
  }
}
