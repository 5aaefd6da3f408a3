// What an agent's folder says about its processes, so that src/live can tell which one holds which session.
import type { Program } from "../os/processes/program.ts";
import type { ProcessDetails, ProcessInfo, ProcessTable } from "../os/processes/table.ts";

/** `exact`: the client says so. `title`: its pane shows a unique name. `guess`: its arguments, or the newest session. */
export type Match = "exact" | "title" | "guess";
export type Activity = "working" | "waiting" | "idle";

export type Role =
  /** Has a conversation in a terminal. */
  | "terminal"
  /** Run by a script or an editor. */
  | "headless"
  /** Holds many sessions for terminal clients, and keeps them for a while after those have left. */
  | "daemon"
  /** Runs one session with no terminal of its own. */
  | "background"
  /** Shows a background session, or a list of them: `claude attach`, `claude agents`. */
  | "viewer"
  /** Has no session: `claude mcp`, `codex login`. */
  | "tool";

/** What an agent's command line says. */
export interface Launch {
  role: Role;
  /** The session that it was told to open. */
  sessionId?: string;
  /** What a viewer was told to show: part of an id or of a name. */
  target?: string;
  /** Where it was told to work. */
  directory?: string;
  /** Each flag with its values, less those that choose the session. */
  flags: string[][];
}

export interface PaneView {
  id: string;
  socket?: string;
  /** The process that the pane was started with. */
  pid: number;
  title: string;
}

/** A running agent. */
export interface Client {
  agent: string;
  /** The program itself, where a launcher script started it. */
  process: ProcessInfo;
  details: ProcessDetails;
  launch: Launch;
  /** The folder of its sessions and settings. */
  dir: string;
  /** The same without links, by which two spellings of one folder are told. */
  realDir: string;
  /** It left a pid file, lock or open transcript in `dir`, so that folder is certain. */
  isProven: boolean;
  cwd?: string;
  pane?: { id: string; socket?: string; title?: string; restoredWait?: string };
}

/** What a client is doing, as far as it shows that. */
export interface Doing {
  /** Absent when the client gives no evidence, and only its transcript can tell. */
  activity?: Activity;
  /** When that activity began. It must stay the same throughout one wait, and differ for the next. */
  activitySinceMs?: number;
  /** A menu or dialog that is no part of a turn covers its prompt. */
  hasMenuOpen?: boolean;
  /** It is idle, but a command that it started still runs, and will set it going again. */
  hasBackgroundWork?: boolean;
}

/** That a client holds a session, and how we know. */
export interface Holding extends Doing {
  client: Client;
  sessionId: string;
  /** The folder that the session lies in, if that may be another than the client's. */
  dir?: string;
  match: Match;
  note: string;
  /** For a client that never says `idle`: whether its transcript shows no turn in progress. Reads only the end. */
  isBetweenTurns?(): boolean;
  /** Nothing has been said yet, so there is no transcript to resume. */
  empty?: boolean;
  /** Held, but not shown by this client: a worker, the thread before a /clear, or any thread of a daemon. */
  background?: boolean;
}

/** A prompt on its way to a live session. */
export interface Message {
  text: string;
  sentMs: number;
  sessionId: string;
  transcript: string;
  pid: number;
  dir: string;
  /** Makes a command of the client's use that folder. */
  env: Record<string, string | undefined>;
  signal: AbortSignal;
}

/** A way into a live session that leaves its draft, its permissions and any open approval as they are. */
export interface Channel {
  /** Throws a `Failure` if the client did not take it. */
  send(message: Message): Promise<void>;
  /** Of one that is no prompt in the transcript yet: whether it waits for its turn, or for the user's approval. */
  locate(message: Message): "queued" | "held" | undefined;
  /** The foot of its screen at a menu which outlasts a usage limit, holds up messages, and closes on Escape. */
  limitMenu?: RegExp;
}

export interface ClientKind {
  /** By its name and arguments, which `registered` and `recogniseWriter` overrule. Undefined if it is not this agent. */
  recognise(program: Program): Launch | undefined;
  /** Live processes that have registered in the folder, whatever their command lines look like. */
  registered?(dir: string, table: ProcessTable): { process: ProcessInfo; launch: Launch }[];
  /** The sessions whose clients have registered in the folder from where this process cannot see them. */
  outOfSight?(dir: string, table: ProcessTable): string[];
  /** The name of the first process in the sandbox that it runs commands in, from which no other process is seen. */
  sandboxProgram?: string;
  /** By a file that it has open for writing, whatever its name. Undefined if the file is not this agent's. */
  recogniseWriter?(file: string, program: Program): { dir: string; launch: Launch } | undefined;
  /** Takes all the clients of one folder together, so that no session is given out twice by guessing. */
  identify(dir: string, clients: Client[], table: ProcessTable): Holding[];
  /** The session that `fallbackCommand` would open in a directory. Absent if it opens none by itself. */
  newestSession?(dir: string, cwd: string): string | undefined;
  freshCommand: string[];
  fallbackCommand: string[];
  fallbackNote: string;
  /** Added to the end of a resume command, these send a prompt as the session opens. */
  promptArguments?(prompt: string): string[];
  channel?: Channel;
  /** The same for `freshCommand`, where only a new session can be given a prompt. */
  openingArguments?(prompt: string): string[];
  /** What the foot of its screen says while a question keeps it from starting. */
  dialog: RegExp;
  /** What the foot of its screen says while it waits for approval, if nothing else shows that. */
  approval?: RegExp;
  /** The variables that it sets for the commands that it runs. */
  ownVariables: RegExp;
  /** A setting in the folder that keeps its clients from being matched exactly. */
  advice?(dir: string): { name: string; message: string; fix?: string };
}
