// What a session changed: its files, its commits and its pull request. The catalog and the digest both keep this.

import { clip } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import { take } from "../sessions/recent.ts";
import type { Receipt, SessionEvent, ToolCall, ToolResult } from "../sessions/session.ts";
import { commitsIn, pullRequestIn, removedFilesIn } from "./commands.ts";

const MAX_FILES = 500;
const MAX_PENDING = 32;
const MAX_SUBJECT_CHARS = 200;
const MAX_COMMAND_CHARS = 16_000;

export interface Commit {
  /** As short as git printed it. Absent if it never did. */
  hash?: string;
  /** Empty if neither the command nor its output tells. */
  subject: string;
  branch?: string;
  timeMs?: number;
  /** Its hashes before it was amended or rebased. */
  formerHashes?: string[];
}

export interface Changes {
  /** Each file as the agent's tools named it, and how often they changed it. */
  files: [string, number][];
  /** Oldest first. Only those that the session made, never one that it merely listed. */
  commits: Commit[];
  /** The last one that it opened. The title is empty if the command did not hold it. */
  pullRequest?: { title: string; number?: number };
  /** The calls that have no result yet. */
  pending: Pick<ToolCall, "id" | "command" | "files">[];
}

export const noChanges = (): Changes => ({ files: [], commits: [], pending: [] });

/** Takes the next event into `changes`. For a result, gives its call and the hashes or `PR #7` that it brought. */
export function noteChange(changes: Changes, event: SessionEvent) {
  if (event.kind === "tool-call" && (event.command || event.files)) {
    const { id, command, files } = event;
    if (changes.pending.push({ id, command, files }) > MAX_PENDING) changes.pending.shift();
  }
  if (event.kind !== "tool-result") return undefined;
  const call = take(changes.pending, ({ id }) => id === event.id);
  if (!call) return undefined;
  const { command = "", files = [] } = call;
  const made = noteCommits(changes.commits, command, event);
  if (event.outcome !== "ok") return { call, made };
  noteFiles(changes, files, removedFilesIn(command));
  const title = pullRequestIn(command);
  if (title !== undefined) {
    const number = event.receipts?.findLast(({ pullRequest }) => pullRequest)?.pullRequest;
    changes.pullRequest = { title, number };
    if (number) made.push(`PR #${number}`);
  }
  return { call, made };
}

/** A copy that is fit to be shown or stored. */
export function redactChanges({ files, commits, pullRequest, pending }: Changes, redact: Redact): Changes {
  return {
    files: files.map(([file, count]) => [redact(file), count]),
    commits: commits.map((commit) => ({
      ...commit,
      subject: clip(redact(commit.subject), MAX_SUBJECT_CHARS),
      branch: commit.branch && redact(commit.branch),
    })),
    pullRequest: pullRequest && { ...pullRequest, title: redact(pullRequest.title) },
    pending: pending.map(({ id, command, files }) => ({
      id,
      command: command && clip(redact(command), MAX_COMMAND_CHARS),
      files: files?.map((file) => redact(file)),
    })),
  };
}

function noteFiles(changes: Changes, changed: string[], removed: string[]): void {
  for (const file of changed) {
    const known = changes.files.find(([name]) => name === file);
    if (known) known[1]++;
    else if (changes.files.length < MAX_FILES) changes.files.push([file, 1]);
  }
  // A scratch file that was deleted again is no change.
  for (const name of removed)
    changes.files = changes.files.filter(([file]) => file !== name && !file.endsWith(`/${name}`));
}

/** Gives the hashes that were learned. What git announced counts even if a later step of the command failed. */
function noteCommits(commits: Commit[], command: string, result: ToolResult & { timeMs?: number }): string[] {
  const { outcome, receipts = [], timeMs } = result;
  const announced = receipts.filter(({ branch }) => branch);
  const asked = outcome === "ok" || announced.length > 0 ? commitsIn(command) : [];
  const isRewrite = asked.length === 0 && /\brebase\b/.test(command);
  const mayCommit = asked.length > 0 || isRewrite || /\b(?:commit|cherry-pick|revert)\b/.test(command);
  const made: Receipt[] = mayCommit && announced.length > 0 ? announced : asked;
  for (const [index, { hash, subject = "", branch }] of made.entries()) {
    // The same subject again is a second try at a commit that was never announced, or a rebase of it.
    const isSame = (commit: Commit) => hash && commit.subject === subject && (isRewrite || !commit.hash);
    const former = asked[index]?.isAmendment ? commits.at(-1) : commits.findLast(isSame);
    const commit = { hash, subject, branch: branch === "detached HEAD" ? undefined : branch, timeMs };
    if (former) amend(former, commit);
    else if (hash || !asked[index]?.isAmendment) commits.push(commit);
  }
  const hashes = made.flatMap(({ hash }) => hash ?? []);
  return [...hashes, ...findQuietHashes(commits, receipts, asked.length > 0)];
}

function amend(commit: Commit, { hash, subject, branch }: Commit): void {
  if (commit.hash) commit.formerHashes = [...(commit.formerHashes ?? []), commit.hash];
  Object.assign(commit, { hash, subject: subject || commit.subject, branch: branch ?? commit.branch });
}

/** A quiet commit gets its hash from a later list that has its subject, or from a bare hash right after it was made. */
function findQuietHashes(commits: Commit[], receipts: Receipt[], hasCommitted: boolean): string[] {
  if (receipts.length === 0) return [];
  const isTaken = ({ hash = "" }: Receipt) =>
    commits.some((commit) => hashesOf(commit).some((known) => isSameHash(known, hash)));
  return commits.toReversed().flatMap((commit, age) => {
    if (commit.hash) return [];
    const isIt = ({ hash, subject }: Receipt) =>
      hash && (subject ? subject === commit.subject : hasCommitted && age === 0);
    commit.hash = receipts.find((receipt) => isIt(receipt) && !isTaken(receipt))?.hash;
    return commit.hash ?? [];
  });
}

export const hashesOf = ({ hash, formerHashes = [] }: Commit) => (hash ? [hash, ...formerHashes] : formerHashes);

/** Either may be the longer. */
export const isSameHash = (a: string, b: string) => a.startsWith(b) || b.startsWith(a);
