// The one model of a session. Only src/agents knows how a vendor stores it.
import type { Stop } from "./stop.ts";
import type { Store } from "./store.ts";
import type { UsageRow } from "./usage.ts";

/** A folder of one agent's sessions. */
export interface Source {
  agent: string;
  dir: string;
}

/** A session as its store lists it, before any of it is read. */
export interface StoredSession {
  id: string;
  /** The source folder that it lies in. */
  dir: string;
  /** The file being written now: the last of `files`. */
  path: string;
  /** Oldest first. Some clients start another file at each rewind. */
  files: string[];
  /** One of these two changes whenever the session does. */
  bytes: number;
  modifiedMs: number;
  /** A title that the agent keeps outside the transcript. */
  title?: string;
  /** Its directory as the archive recorded it, for a client that keeps that outside the transcript. */
  cwd?: string;
  /** Why its client cannot open it again, if it cannot. */
  unresumable?: string;
  /** Set for a worker whose rows lie inside its parent's file: the id that tells them from the parent's. */
  inlineWorker?: string;
}

export interface SessionRef extends StoredSession {
  /** Whose session it is. Its rows may have another agent's shape, so it names its store too. */
  agent: string;
  store: Store;
  /** Other copies of it, such as a sync conflict or a backup. Each may hold turns that this one lacks. */
  copies?: SessionRef[];
  /** Set for an archived copy: its folder, which `path` and `files` lie in. */
  archivedIn?: string;
}

/** What is known of a session from the rows read so far. A class gives all of them one shape, which V8 reads faster. */
export class SessionFacts {
  /** The user's title, else the client's. */
  title?: string;
  /** Where it started, unless the user has moved it since. */
  cwd?: string;
  /** What `cwd` was before each such move. */
  movedFrom?: string[];
  /** Every directory that it has worked in. */
  directories: string[] = [];
  branch?: string;
  /** The others that it was on afterwards. */
  laterBranches?: string[];
  model?: string;
  clientVersion?: string;
  startedMs?: number;
  /** The time of the last thing said or done. */
  updatedMs?: number;
  /** The time of its latest event of any kind, such as a tool's result. */
  lastRowMs?: number;
  /** When it was active: the first and last time of each stretch with no pause over 15 minutes. */
  spans: [fromMs: number, toMs: number][] = [];
  /** Started by a script, with no terminal. */
  headless = false;
  /** The client is known to keep a pid file or lock while it runs, so their absence means that it has gone. */
  leavesTrace = false;
  /** Set if this session is another one's worker. `parentId` is absent if the transcript does not say whose. */
  worker?: { parentId?: string; name?: string };
  /** The ids of the workers that it has started. */
  workers?: string[];
  forkedFrom?: string;
  /** The session whose work this one goes on with, though it has none of its rows. */
  continuesFrom?: string;
  /** The repository's name, if the client recorded its remote. */
  repository?: string;
  /** The numbers of the pull requests that the client saw being opened. */
  pullRequests?: number[];
  /** How many titles it holds that belong to other sessions in its folder. */
  foreignTitles?: number;
  /** Prompts so far, rewound ones included. */
  turns = 0;
  /** The agent has been given work and has not finished, failed or been interrupted. */
  turnOpen = false;
  /** Set if its last turn ended in a usage limit or an API error, and nothing has been said or done since. */
  stop?: Stop;
  /** When the user last gave a prompt themselves. */
  promptedMs?: number;
  /** Of this session's own replies, each counted once. */
  outputTokens = 0;
  /** All the input of those replies, and the part of it that was read from the cache. */
  inputTokens = 0;
  cachedTokens = 0;
  /** The whole input of the last reply. */
  contextTokens = 0;
  /** Those tokens by time and model, with those of any worker whose rows lie in this session's file. */
  usage: UsageRow[] = [];
  /** How much of what the agent wrote the recorded output cannot account for, and the same for the latest turn. */
  uncountedChars?: number;
  turnUncountedChars?: number;
  /** Tags around a user's message that we do not know. It may be the client's, and not what anyone typed. */
  unknownWrappers?: string[];
  /** Lines that could not be read: damaged, or over the size limit. */
  skippedLines = 0;
}

export type ToolOutcome = "ok" | "failed" | "interrupted" | "denied";
export type ToolKind = "shell" | "edit" | "read" | "web" | "mcp" | "skill" | "spawn" | "wait" | "other";
export type TurnOutcome = "complete" | "aborted" | "error";

export interface Prompt {
  kind: "prompt";
  text: string;
  /** Typed while the previous turn was still running. */
  queued?: boolean;
  /** An answer to the agent's question, which is no request of its own. */
  isAnswer?: boolean;
  /** Sent by agentcron into the live session. */
  isSent?: boolean;
  /** The length of the text as stored, if earlier releases took all of that for the prompt. Their notes go by it. */
  storedLength?: number;
}

export interface Reply {
  kind: "reply";
  text: string;
  /** A `recap` is the client's summary of the session so far, and no part of a turn. */
  form?: "question" | "plan" | "recap";
}

export interface ToolCall {
  kind: "tool-call";
  id: string;
  name: string;
  toolKind: ToolKind;
  /** What best identifies the call: its command, path or query. Not cut, not redacted. */
  detail: string;
  /** The shell command, also when the model ran it from inside a script. */
  command?: string;
  /** The files that it changes. */
  files?: string[];
  /** Set if the call changes the agent's to-do list. With `isWhole`, these items replace it. */
  todo?: { items: TodoItem[]; isWhole: boolean };
  cwd?: string;
  /** The arguments as the model gave them: an object, or free text. */
  input: unknown;
}

export interface TodoItem {
  text: string;
  status: "added" | "started" | "done" | "dropped";
}

/** At most one for each call. A call without one is still running, or was cut off. */
export interface ToolResult {
  kind: "tool-result";
  id: string;
  outcome: ToolOutcome;
  exitCode?: number;
  receipts?: Receipt[];
}

/** A line of a command's output that names a commit or a pull request. Not redacted. */
export interface Receipt {
  hash?: string;
  subject?: string;
  /** Set only if git announced the commit as new. */
  branch?: string;
  pullRequest?: number;
}

/** The client loaded a skill's text into the conversation. A mere mention gives no such event. */
export interface SkillActivation {
  kind: "skill";
  name: string;
  path?: string;
  text: string;
}

/** A worker began or ended. `id` is what `findWorker` takes. */
export interface WorkerChange {
  kind: "worker";
  id: string;
  status: "running" | "completed" | "failed";
  name?: string;
  role?: string;
  model?: string;
}

/** May come more than once in a turn: a worker's report sets the agent going again without a prompt. */
export interface TurnEnd {
  kind: "turn-end";
  outcome: TurnOutcome;
  /** The client's words for an error. */
  message?: string;
  /** Set for an error, unless the session was stopped already. */
  stop?: Stop;
}

/** The user went back: turn `fromTurn` and every turn since are abandoned. */
export interface Rewind {
  kind: "rewind";
  fromTurn: number;
}

/** Output tokens to add to the turn, and the reply's whole input. */
export interface Usage {
  kind: "usage";
  outputTokens: number;
  contextTokens: number;
}

type Compaction = { kind: "compaction" };

export type EventBody =
  Prompt | Reply | ToolCall | ToolResult | SkillActivation | WorkerChange | TurnEnd | Rewind | Usage | Compaction;

/**
 * A session reads as a log of these, a fork's inherited history included. The log only grows: a rewind is one
 * more event. Each prompt starts a turn, numbered from 1.
 */
export type SessionEvent = EventBody & { turn: number; timeMs: number | undefined };

/** Where a reader stopped. Plain JSON of bounded size that holds paths and ids, but no title, message or command; opaque to its holder. */
export type Bookmark = { readonly [key: string]: unknown };

export interface SessionReader {
  /** False if there was no bookmark or the files no longer match it, so that `events` starts from the beginning. */
  readonly resumed: boolean;
  /** Complete once `events` has been drained. */
  readonly facts: SessionFacts;
  events(): Generator<SessionEvent, void>;
  /** Valid once `events` has been drained. */
  bookmark(): Bookmark;
}
