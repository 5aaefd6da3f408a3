// Every session that has a transcript, an archived copy or a note, so also deleted ones and those of other machines.

import path from "node:path";
import { MINUTE_MS } from "../base/duration.ts";
import { Failure, ifReadable, tolerate, UsageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { WorkContext } from "../context.ts";
import { statIfPresent } from "../os/files.ts";
import type { Redact } from "../redact/redactor.ts";
import { projectName } from "../sessions/project.ts";
import type { SessionFacts, SessionRef } from "../sessions/session.ts";
import type { Changes, Commit } from "../summary/changes.ts";
import { identifyNote, readHead } from "../vault/scan.ts";
import { type Catalog, openCatalog, type SessionSummary } from "./catalog.ts";
import { directoriesOf } from "./exclude.ts";
import { findSession, isPane, isPath, matchByName, UnknownSession } from "./find.ts";
import { Notes } from "./notes.ts";

/** Its texts are redacted and fit to be shown. Without a transcript they are a note's, and nothing to act on. */
export interface KnownSession {
  id: string;
  /** Absent if its note names no agent that we know. */
  agent?: string;
  title?: string;
  project?: string;
  cwd?: string;
  startedMs?: number;
  updatedMs?: number;
  /** When it was active. A note tells only its start and end. */
  spans: SessionFacts["spans"];
  /** The one that it began on comes first. */
  branches?: string[];
  /** Those that it made, oldest first, and the files that it changed. Absent without a transcript. */
  commits?: Commit[];
  files?: Changes["files"];
  /** The copy in which something was said last. */
  transcript?: { ref: SessionRef; facts: SessionFacts };
  /** Its note has later turns than any transcript or archived copy. */
  isBehindNote?: boolean;
}

export class KnownSessions {
  readonly catalog: Catalog;
  readonly notes: Notes;
  /** The workers among the sessions read so far. */
  readonly workers: KnownSession[] = [];
  readonly redact: Redact;
  readonly #vault: string;
  readonly #unread = new Set<string>();
  #refsById: Catalog["listed"] | undefined;

  constructor(context: WorkContext, catalog = openCatalog(context, context.dryRun)) {
    this.redact = context.redact;
    this.#vault = context.settings.vault;
    this.catalog = catalog;
    this.notes = new Notes(context.settings, context.dryRun);
  }

  /** What could not be read so far, and why. */
  get problems(): string[] {
    return [...(this.#refsById ? this.catalog.listing.problems : []), ...this.#unread, ...this.notes.problems];
  }

  ids(): string[] {
    return [...new Set([...this.#refs.keys(), ...this.notes.ids()])];
  }

  /**
   * Settles what the session's copies say: its transcripts, its archived copy and its note. Any of them may hold the
   * latest turns, or the only title or directory.
   */
  get(id: string): KnownSession | undefined {
    const ref = this.#refs.get(id);
    const session = ref && this.#fromTranscript(ref);
    if (session?.transcript?.facts.worker) this.workers.push(session);
    if (!session?.transcript?.facts.turns) return this.fromNote(id) ?? session;
    const { ref: latest } = session.transcript;
    const { updatedMs: endMs = Number.POSITIVE_INFINITY } = session;
    // A title that the client kept in a neighbouring file goes when that file does.
    const hasLostTitle = latest.archivedIn && this.catalog.describe(latest).isFallbackTitle;
    const isWhole = !hasLostTitle && session.project && session.cwd && this.notes.endsBy(id, endMs + MINUTE_MS);
    const note = isWhole ? undefined : this.fromNote(id);
    if (!note) return session;
    const settled = {
      ...session,
      title: hasLostTitle ? note.title : session.title,
      project: session.project ?? note.project,
      cwd: session.cwd ?? note.cwd,
    };
    // A note's times are to the minute.
    if (note.updatedMs === undefined || note.updatedMs <= endMs + MINUTE_MS) return settled;
    const spans: KnownSession["spans"] = [...session.spans, [endMs, note.updatedMs]];
    return { ...settled, updatedMs: note.updatedMs, spans, isBehindNote: true };
  }

  /** For `exclude`. Empty if they cannot be learned. */
  directoriesOf({ transcript, cwd }: KnownSession): string[] {
    return transcript ? (ifReadable(() => directoriesOf(this.catalog, transcript.ref)) ?? []) : cwd ? [cwd] : [];
  }

  /** What the note alone says, which is quicker to learn. */
  fromNote(id: string): KnownSession | undefined {
    const note = this.notes.read(id);
    if (!note) return undefined;
    const { redact } = this;
    const { agent, startedMs, updatedMs } = note;
    const title = redact(note.title ?? oneLine(path.basename(this.notes.pathOf(id) ?? "", ".md")));
    const cwd = note.cwd && redact(note.cwd);
    const project = note.project ? redact(note.project) : cwd && path.basename(cwd);
    const spans: KnownSession["spans"] = updatedMs === undefined ? [] : [[startedMs ?? updatedMs, updatedMs]];
    const branches = note.branch ? [redact(note.branch)] : [];
    return { id, agent, title, project, cwd, startedMs, updatedMs, spans, branches };
  }

  /** `query` is a note's path, or anything that `findSession` takes. Throws if it names no session, or several. */
  async find(query: string, cwd: string): Promise<KnownSession> {
    try {
      const session = await this.#find(query, cwd);
      if (session) return session;
      const message = [`No session matches "${query}". See: agentcron sessions`, ...this.problems].join("\n");
      throw isPane(query) ? new Failure(message) : new UnknownSession(message);
    } finally {
      this.catalog.save();
    }
  }

  async #find(query: string, cwd: string): Promise<KnownSession | undefined> {
    const noted = this.#idOfNoteAt(query, cwd);
    if (noted) return this.get(noted);
    if (isPath(query, cwd) || isPane(query)) {
      const ref = await findSession(this.catalog, query, cwd);
      return ref && this.#fromTranscript(ref);
    }
    const names = this.ids().map((id) => ({ id, agent: this.#refs.get(id)?.agent }));
    const match =
      matchByName(query, names, { titleOf: ({ id }) => this.get(id)?.title ?? "" }) ??
      // `search` shows the note's title, which the user may have changed.
      matchByName(query, names, { titleOf: ({ id }) => this.fromNote(id)?.title ?? "" });
    return match && this.get(match.id);
  }

  /** A part, or a report, stands for the session that it is about. */
  #idOfNoteAt(query: string, cwd: string): string | undefined {
    if (!/\.md$/i.test(query)) return undefined;
    const candidates = [cwd, this.#vault].map((folder) => path.resolve(folder, query));
    const files = candidates.filter((file) => statIfPresent(file)?.isFile());
    const [id] = files.flatMap((file) => {
      const identity = identifyNote(readHead(file));
      return identity?.id ?? identity?.about ?? [];
    });
    // A title such as "Update README.md" is no path.
    if (!id && files[0]) throw new UsageError(`${files[0]} is not a session's note: it has no session_id property.`);
    return id;
  }

  #fromTranscript(listed: SessionRef): KnownSession | undefined {
    const read = () => describeTranscript(this.catalog.settle(listed), this.catalog);
    return tolerate(read, (reason) => this.#unread.add(reason));
  }

  get #refs(): Catalog["listed"] {
    this.#refsById ??= this.catalog.listed;
    return this.#refsById;
  }
}

export function describeTranscript(ref: SessionRef, catalog: Catalog, redact = catalog.options.redact): KnownSession {
  const latest = catalog.describe(ref);
  // A transcript that came back with only its later rows lacks the session's start.
  const all = [latest].concat(ref.copies?.flatMap((copy) => ifReadable(() => catalog.describe(copy)) ?? []) ?? []);
  const transcript = { ref, facts: latest.facts };
  return { id: ref.id, agent: ref.agent, transcript, ...joinOrigins(all, latest, redact), ...joinWork(all, redact) };
}

function joinOrigins(copies: SessionSummary[], latest: SessionSummary, redact: Redact) {
  const first = copies.reduce((earliest, one) => (startOf(one) < startOf(earliest) ? one : earliest));
  const { title } = copies.find(({ isFallbackTitle }) => !isFallbackTitle) ?? first;
  const { startedMs } = first.facts;
  const { updatedMs = startedMs } = latest.facts;
  const { facts } = copies.find((one) => one.facts.cwd) ?? latest;
  return { title, startedMs, updatedMs, project: projectName(facts, redact), cwd: facts.cwd && redact(facts.cwd) };
}

function joinWork(copies: SessionSummary[], redact: Redact) {
  const commits = copies.reduce(addOwnCommits, []).sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0));
  const recorded = copies.flatMap(({ facts }) => [facts.branch ?? [], facts.laterBranches ?? []].flat()).map(redact);
  return {
    commits,
    spans: copies.flatMap(({ facts }) => facts.spans),
    files: copies.flatMap(({ changes }) => changes.files),
    branches: [...new Set(recorded.concat(commits.flatMap(({ branch }) => branch ?? [])))],
  };
}

const startOf = ({ facts }: SessionSummary) => facts.startedMs ?? Number.MAX_SAFE_INTEGER;

/** Copies hold the same commits, and a fork also holds what its parent did before it began. */
function addOwnCommits(commits: Commit[], { changes, facts }: SessionSummary): Commit[] {
  const isOwn = ({ timeMs = 0 }: Commit) => !facts.forkedFrom || timeMs >= (facts.startedMs ?? Number.NaN);
  const isNew = (commit: Commit) => !commits.some(({ timeMs }) => timeMs === commit.timeMs);
  return commits.concat(changes.commits.filter((commit) => isOwn(commit) && isNew(commit)));
}
