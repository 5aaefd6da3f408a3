import { singleSpaced } from "../base/text.ts";

/** Leaves room under the usual 255 for an id, a part number and a sync tool's "conflicted copy". */
const MAX_NAME_BYTES = 160;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?= *(\.|$))/i;

/** A file or folder name that is legal on macOS, Windows and Android, and that a wikilink can hold. May be empty. */
export function legalName(text: string): string {
  const cleaned = singleSpaced(text)
    .replace(/[/\\:|]/g, "-")
    // The zero-width joiner is part of many emoji.
    .replace(/[*?"<>#^[\]`]|(?!\u200d)\p{C}/gu, "")
    .replace(/%+/g, "%")
    .replace(/ {2,}/g, " ")
    .replace(/^[. ]+/, "")
    .normalize("NFC");
  const { read } = new TextEncoder().encodeInto(cleaned, new Uint8Array(MAX_NAME_BYTES));
  return cleaned
    .slice(0, read)
    .replace(/[. ]+$/, "")
    .replace(WINDOWS_DEVICE, "$1_");
}

/** Names that compare equal here are one file on some machine that syncs the vault. */
export function comparableName(name: string): string {
  return name.normalize("NFC").toUpperCase().toLowerCase();
}

/** Named as Syncthing, Dropbox, Obsidian Sync or Nextcloud name the loser of a conflict. */
export function isConflictCopy(file: string): boolean {
  return /\.sync-conflict-\d|[([][^()]*\bconflict(?:ed)?\b[^()]*[)\]][^/]*$|_conflict-\d/i.test(file);
}

/** Of a note's copies, the one that got furthest is the one that is being written to. A fresh copy has the longer name. */
export function bestCopy(files: string[], savedEntries: (file: string) => number | undefined): string | undefined {
  const isCopy = (file: string) => Number(isConflictCopy(file));
  const saved = (file: string) => savedEntries(file) ?? -1;
  return files.toSorted((a, b) => isCopy(a) - isCopy(b) || saved(b) - saved(a) || a.length - b.length)[0];
}
