// A lock is a folder of claims, each an empty file named after one process. A claim counts for exactly as long as
// that process exists, so a killed holder's lock is free at once, and a stopped or sleeping holder's is not.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shortHash } from "../base/hash.ts";
import { machinePath } from "../base/paths.ts";
import { listNames, makePrivateFolder, realPath } from "./files.ts";
import { identifyProcess, isAlive } from "./process-identity.ts";

export interface Lock {
  release(): void;
  /** Keeps the lock held for as long as that process lives too, even if this one is killed. */
  shareWith(pid: number): void;
}

const CLAIM = /^(.+)\.\d+\.claim$/;
const POLL_MS = 50;

let claimsMade = 0;

/** Undefined if a live process holds the lock, be it this one. */
export async function tryLock(folder: string): Promise<Lock | undefined> {
  let outcome = contend(folder);
  while (outcome === "tied") outcome = await contendInTurn(folder);
  return outcome === "held" ? undefined : outcome;
}

/** Waits for as long as it takes, or throws the signal's reason. */
export async function waitForLock(folder: string, { signal }: { signal?: AbortSignal }): Promise<Lock> {
  for (; ; await sleep(POLL_MS)) {
    signal?.throwIfAborted();
    const lock = await tryLock(folder);
    if (lock) return lock;
  }
}

export async function withLock<T>(
  folder: string,
  options: { signal?: AbortSignal },
  work: () => T | Promise<T>,
): Promise<T> {
  const lock = await waitForLock(folder, options);
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** For a process that already holds the lock, or shares it: lets another process hold it too, until released. */
export function extendLock(folder: string, pid: number): Pick<Lock, "release"> {
  const claim = makeClaim(folder, pid);
  return { release: () => removeClaim(folder, claim) };
}

/** The pid of a process that holds the lock. Changes nothing. */
export function lockHolder(folder: string): number | undefined {
  const claim = listClaims(folder).find(isLive);
  return claim === undefined ? undefined : Number.parseInt(claim, 10);
}

/** The lock that all writers of one vault or file share, whichever config started them and however they spell it. */
export function resourceLockFolder(file: string): string {
  return machinePath(["locks", shortHash(realPath(path.resolve(file)))]);
}

/** Each contender announces itself before its last look, so two can never both see nobody. */
function contend(folder: string): Lock | "held" | "tied" {
  if (sweepClaims(folder).length > 0) return "held";
  const claims = [makeClaim(folder, process.pid)];
  const release = () => {
    for (const claim of claims.splice(0)) removeClaim(folder, claim);
  };
  if (sweepClaims(folder).every((claim) => claims.includes(claim))) {
    return { release, shareWith: (pid) => void claims.push(makeClaim(folder, pid)) };
  }
  release();
  return "tied";
}

/**
 * Contenders that tied take turns through proper-lockfile, so that they do not tie again. It cannot be the lock itself,
 * because several processes can take over a stale one at once. If the turn does not come soon, we go on without it.
 */
async function contendInTurn(folder: string): Promise<Lock | "held" | "tied"> {
  const { default: lockfile } = await import("proper-lockfile");
  const leaveGate = await lockfile
    .lock(folder, {
      lockfilePath: path.join(folder, "gate"),
      stale: 2000,
      retries: { retries: 10, factor: 1, minTimeout: 10, randomize: true },
      onCompromised() {},
    })
    .catch(() => undefined);
  try {
    return contend(folder);
  } finally {
    await leaveGate?.().catch(() => {});
  }
}

function makeClaim(folder: string, pid: number): string | undefined {
  const identity = identifyProcess(pid);
  if (!identity) return undefined;
  const claim = `${identity}.${++claimsMade}.claim`;
  makePrivateFolder(folder);
  fs.closeSync(fs.openSync(path.join(folder, claim), "w", 0o600));
  return claim;
}

function removeClaim(folder: string, claim: string | undefined): void {
  if (claim) fs.rmSync(path.join(folder, claim), { force: true });
}

/** Gives the live claims and deletes the rest, which is safe because a name is never used again. */
function sweepClaims(folder: string): string[] {
  const claims = listClaims(folder);
  const live = claims.filter(isLive);
  for (const claim of claims) if (!live.includes(claim)) removeClaim(folder, claim);
  return live;
}

const listClaims = (folder: string) => listNames(folder).filter((name) => CLAIM.test(name));
const isLive = (claim: string) => isAlive(CLAIM.exec(claim)?.[1] ?? "");
