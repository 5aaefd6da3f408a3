import { ancestry, inOwnCheckout, isWithin } from "../base/paths.ts";
import { realPath } from "../os/files.ts";
import type { SessionFacts, SessionRef } from "../sessions/session.ts";
import { findWorker, readFacts, toRef } from "../sessions/store.ts";
import type { Catalog } from "./catalog.ts";
import { copiesOf } from "./list.ts";

/** `facts` saves a reading, for a caller that has them. Throws if a part of the session cannot be read. */
export type SessionExcluder = (ref: SessionRef, facts?: SessionFacts) => boolean;

/** Judges a session whole: a directory that any copy or worker of it has worked in counts for all of them. */
export function createSessionExcluder(catalog: Catalog, patterns: readonly string[]): SessionExcluder {
  if (patterns.length === 0) return () => false;
  const isExcluded = createExcluder(patterns);
  return (ref, facts) => isExcluded(directoriesOf(catalog, ref, facts));
}

/** Those of a session's copies and workers, or none if it is not known where the session itself worked. */
export function directoriesOf(catalog: Catalog, ref: SessionRef, ownFacts?: SessionFacts): string[] {
  const { listed } = catalog;
  const keyOf = (one: SessionRef) => `${one.id} ${one.path}`;
  const factsOf = (one: SessionRef) => {
    if (one === ref && ownFacts) return ownFacts;
    const { facts } = catalog.describe(one);
    // A client can record a directory later, outside the transcript.
    return facts.directories.length > 0 ? facts : readFacts(one);
  };
  const copies = [...copiesOf(listed.get(ref.id) ?? ref), ...copiesOf(ref), ref];
  const family = new Map(copies.map((copy) => [keyOf(copy), copy]));
  if ([...family.values()].every((copy) => factsOf(copy).directories.length === 0)) return [];
  const directories = new Set<string>();
  for (const member of family.values()) {
    const { directories: own, workers = [], worker } = factsOf(member);
    for (const directory of own) directories.add(directory);
    const relatives = [
      ...(member.store.listWorkers?.(member) ?? []).map((one) => toRef(one, member, member.store)),
      ...workers.map((id) => listed.get(id) ?? findWorker(member, id)),
      listed.get(worker?.parentId ?? ""),
    ];
    // An inline worker's rows were read with its parent's.
    for (const one of relatives) if (one && !one.inlineWorker && !family.has(keyOf(one))) family.set(keyOf(one), one);
  }
  return [...directories];
}

/**
 * Tells whether any directory is, or lies under, one of the absolute directories or globs in `patterns`. A session with
 * no known directory may have worked anywhere, so it counts as excluded.
 */
export function createExcluder(patterns: readonly string[]): (directories: readonly string[]) => boolean {
  if (patterns.length === 0) return () => false;
  // Clients record resolved paths, while people write the symlinks that they use.
  const spellings = patterns.flatMap((pattern) => [pattern, realPath(pattern)]).map(comparable);
  const picomatch: typeof import("picomatch") = require("picomatch");
  const matchesGlob = picomatch(spellings, { dot: true });
  // A folder such as "[client] work" is a name and not a glob, so every pattern is tried as both.
  const covers = (directory: string) =>
    spellings.some((folder) => isWithin(folder, directory)) || ancestry(directory).some((step) => matchesGlob(step));
  return (directories) =>
    directories.length === 0 ||
    directories
      .map(inOwnCheckout)
      .some((directory) => covers(comparable(directory)) || covers(comparable(realPath(directory))));
}

/** Ignores letter case, as macOS does. On Linux that errs towards privacy. */
function comparable(file: string): string {
  return file
    .normalize("NFC")
    .toLowerCase()
    .replace(/(?<=.)\/+$/, "");
}
