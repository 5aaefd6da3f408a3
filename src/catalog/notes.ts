// The sessions that have a note in the vault.
import { ifReadable, tolerate } from "../base/errors.ts";
import { bestCopy } from "../vault/names.ts";
import { type NoteFacts, readNoteFacts } from "../vault/note-facts.ts";
import { emptyIndex, readHead, scanVault, type VaultIndex } from "../vault/scan.ts";
import { checkVault, type VaultPlace, vaultStatePath } from "../vault/vault.ts";

/** The default folders. Elsewhere iCloud is not asked for a file, unless a save has found it to be a note. */
const NOTE_FOLDERS = /-sessions\b/i;

/** Scans the vault at first use, and reads a note only when asked about it. Paths are absolute. */
export class Notes {
  /** What could not be looked into, and why. */
  readonly problems: string[] = [];
  readonly #place: VaultPlace;
  readonly #readOnly: boolean;
  #scanned: VaultIndex | undefined;

  constructor(place: VaultPlace, readOnly: boolean) {
    this.#place = place;
    this.#readOnly = readOnly;
  }

  readonly addProblem = (message: string) => void this.problems.push(message);

  ids(): string[] {
    return [...this.#index.notes.keys()];
  }

  pathOf(id: string): string | undefined {
    return bestCopy(this.#copiesOf(id), (file) => this.#readFile(file)?.savedEntries);
  }

  /** The note, any copies of it and its parts. */
  filesOf(id: string): string[] {
    return this.#copiesOf(id).concat(this.partsOf(id));
  }

  /** What a long note goes on in, in order. */
  partsOf(id: string): string[] {
    const parts = this.#index.parts.get(id)?.toSorted((a, b) => a.number - b.number);
    return parts?.map((part) => this.#locate(part.path)) ?? [];
  }

  /** Whether it is certain, without reading the note, that it holds nothing later. */
  endsBy(id: string, timeMs: number): boolean {
    const { notes, lastEntryMs } = this.#index;
    return (notes.get(id) ?? []).every((file) => (lastEntryMs.get(file) ?? Number.NaN) <= timeMs);
  }

  read(id: string): NoteFacts | undefined {
    const file = this.pathOf(id);
    return file === undefined ? undefined : this.#readFile(file);
  }

  #copiesOf(id: string): string[] {
    return this.#index.notes.get(id)?.map((file) => this.#locate(file)) ?? [];
  }

  #readFile(file: string): NoteFacts | undefined {
    return ifReadable(() => readNoteFacts(readHead(file)));
  }

  #locate(relative: string): string {
    return `${this.#place.vault}/${relative}`;
  }

  get #index(): VaultIndex {
    this.#scanned ??= tolerate(() => this.#scan(), this.addProblem) ?? emptyIndex();
    return this.#scanned;
  }

  #scan(): VaultIndex {
    checkVault(this.#place);
    const cacheFile = vaultStatePath(this.#place, "notes.json");
    const index = scanVault(this.#place.vault, { cacheFile, readOnly: this.#readOnly, ourFolders: NOTE_FOLDERS });
    for (const file of index.unreadable.filter((name) => NOTE_FOLDERS.test(name)))
      this.problems.push(`Cannot read ${this.#locate(file)}, so it was left out.`);
    return index;
  }
}
