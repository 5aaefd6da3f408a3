import fs from "node:fs";
import path from "node:path";
import { Failure, ifReadable } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { asNumber, asObject, asString, parseObject } from "../base/json.ts";
import { statePath } from "../base/paths.ts";
import type { Settings } from "../context.ts";
import { listFolder, peekNames, peekText, statIfPresent } from "../os/files.ts";
import { resourceLockFolder, withLock } from "../os/lock.ts";
import { formatWhere, peekState, writeState } from "../os/versioned.ts";

export type VaultPlace = Pick<Settings, "vault" | "llmDir">;

/** Where Obsidian lists the vaults that it has opened: macOS, Linux, Flatpak, Snap. */
const OBSIDIAN_FOLDERS = [
  "Library/Application Support/obsidian",
  ".config/obsidian",
  ".var/app/md.obsidian.Obsidian/config/obsidian",
  "snap/obsidian/current/.config/obsidian",
];

const KNOWN_FORMAT = formatWhere<{ vault: string }>(({ vault }) => typeof vault === "string");

/** A path in the folder that holds what this machine remembers about one vault. */
export function vaultStatePath({ vault, llmDir }: VaultPlace, ...parts: string[]): string {
  return statePath(llmDir, "vaults", shortHash(vault), ...parts);
}

/** Runs `work` as the vault's only writer. The folder of a new vault is made by the first note written to it. */
export async function withVault<T>(
  place: VaultPlace & { signal?: AbortSignal; dryRun?: boolean },
  work: () => T | Promise<T>,
): Promise<T> {
  checkVault(place);
  if (place.dryRun) return work();
  return withLock(resourceLockFolder(place.vault), { signal: place.signal }, async () => {
    try {
      return await work();
    } finally {
      if (!isKnown(place) && !isEmpty(place.vault)) {
        writeState(vaultStatePath(place, "known.json"), KNOWN_FORMAT, { vault: place.vault });
      }
    }
  });
}

/** A vault that has gone is most likely an unmounted disk. Starting it afresh would split the notes in two. */
export function checkVault(place: VaultPlace): void {
  const stats = statIfPresent(place.vault);
  if (stats && !stats.isDirectory()) {
    throw new Failure(`The vault ${place.vault} is a file. Point "vault" in the config at a folder.`);
  }
  if (isKnown(place) && isEmpty(place.vault)) throw vanished(place, stats ? "empty" : "missing");
}

function isKnown(place: VaultPlace): boolean {
  return fs.existsSync(vaultStatePath(place, "known.json"));
}

function isEmpty(vault: string): boolean {
  return listFolder(vault).every(({ name }) => name === ".DS_Store" || name === "lost+found");
}

/** The state folders of the other vaults that this machine has saved to, and where each vault was. */
export function otherVaults(place: VaultPlace): { vault: string; stateFolder: string }[] {
  const parent = path.dirname(vaultStatePath(place));
  return listFolder(parent).flatMap(({ name }) => {
    const vault = ifReadable(() => peekState(path.join(parent, name, "known.json"), KNOWN_FORMAT))?.vault;
    return vault && vault !== place.vault ? { vault, stateFolder: path.join(parent, name) } : [];
  });
}

/** For a vault that is known to have held notes. A sync tool or a wrong mount can leave only its settings. */
export function checkHoldsFiles(place: VaultPlace): void {
  if (listFolder(place.vault).every(({ name }) => name.startsWith(".") || name.endsWith(".base")))
    throw vanished(place, "empty");
}

function vanished(place: VaultPlace, state: "empty" | "missing"): Failure {
  return new Failure(
    `The vault ${place.vault} is ${state}, though it was in use. ` +
      `Mount it, or set "vault" to its new place. To start it afresh, delete ${vaultStatePath(place)}.`,
  );
}

/** The most recently opened first; then vaults that are only synced here, as on a server. */
export function findVaults(home: string): string[] {
  const opened = OBSIDIAN_FOLDERS.flatMap((folder) => {
    const text = peekText(path.join(home, folder, "obsidian.json"));
    return Object.values(asObject(parseObject(text)?.vaults)).map(asObject);
  })
    .sort((a, b) => (asNumber(b.ts) ?? 0) - (asNumber(a.ts) ?? 0))
    .flatMap((vault) => asString(vault.path) ?? []);
  const nearby = [home, path.join(home, "Documents")]
    .flatMap((parent) => peekNames(parent).map((name) => path.join(parent, name)))
    .filter((folder) => fs.existsSync(path.join(folder, ".obsidian")));
  return [...new Set([...opened, ...nearby])].filter((vault) => path.isAbsolute(vault) && fs.existsSync(vault));
}
