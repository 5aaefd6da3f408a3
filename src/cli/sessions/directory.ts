// Where a session goes on: in the directory that was asked for, in its own, or in the repository of a removed worktree.
import os from "node:os";
import path from "node:path";
import { Failure, ifReadable, UsageError } from "../../base/errors.ts";
import { ancestry, expandHome, inOwnCheckout } from "../../base/paths.ts";
import type { KnownSession, KnownSessions } from "../../catalog/known.ts";
import {
  isDirectory,
  peekNames,
  peekStats,
  readDocument,
  realPath,
  statIfPresent,
  workingDirectory,
} from "../../os/files.ts";
import { isTrunk, projectOf } from "../../sessions/project.ts";
import type { SessionFacts } from "../../sessions/session.ts";
import { warn } from "../terminal.ts";
import type { StartOptions } from "./start-client.ts";

/** Undefined if the session names none. */
export function chooseDirectory(session: KnownSession, { cwd, known, settings }: StartOptions): string | undefined {
  if (cwd !== undefined) {
    const asked = path.resolve(workingDirectory(), expandHome(cwd, settings.home));
    if (isDirectory(asked)) return asked;
    throw new UsageError(`--cwd ${cwd}: there is no such directory.`);
  }
  const facts = session.transcript?.facts;
  const own = facts ? facts.cwd : session.cwd;
  if (own === undefined || isDirectory(own)) return own;
  // A note from another machine names that machine's directory.
  const other = findRepository({ ...facts, cwd: own }, known) ?? (facts ? undefined : workingDirectory());
  const gone = `The session's directory ${session.cwd} is ${facts ? "gone" : "not on this machine"}`;
  if (!other) throw new Failure(`${gone}. Bring it back, or name another with --cwd DIR.`);
  warn(`${gone}, so it goes on in ${other}.`);
  return other;
}

/** The checkout that held the directory, else the only one nearby or known that shows itself to be its repository. */
function findRepository(facts: Partial<SessionFacts> & { cwd: string }, { catalog }: KnownSessions) {
  const { name, root = "" } = projectOf({ ...facts, cwd: inOwnCheckout(facts.cwd) }) ?? {};
  if (!path.isAbsolute(root)) return undefined;
  const around = projectOf({ cwd: ancestry(root).find(isDirectory) })?.root;
  if (around && peekStats(path.join(around, ".git")) && around !== os.homedir()) return around;

  const inside = (dir: string) => peekNames(dir).map((name) => path.join(dir, name));
  const nearby = [path.dirname(root), path.resolve(root, "../..")].flatMap(inside);
  const used = catalog.listing.sessions.flatMap(
    (ref) => ifReadable(() => projectOf(catalog.describe(ref).facts)?.root) ?? [],
  );
  const checkouts = [...new Set([...nearby, ...used])].filter((dir) => isDirectory(path.join(dir, ".git")));
  const { branch = "HEAD" } = facts;
  const isOwnRecord = (record: string) => readDocument(`${record}/gitdir`)?.trim() === `${root}/.git`;
  const signs = [
    // Git remembers a worktree that was deleted without it.
    (dir: string) => inside(path.join(dir, ".git/worktrees")).some(isOwnRecord),
    (dir: string) => path.basename(dir) === name,
    (dir: string) => !isTrunk(branch) && statIfPresent(path.join(dir, ".git/logs/refs/heads", branch)),
  ];
  const matches = signs.map((sign) => new Set(checkouts.filter((dir) => ifReadable(() => sign(dir))).map(realPath)));
  const [only] = matches.find(({ size }) => size === 1) ?? [];
  return only;
}
