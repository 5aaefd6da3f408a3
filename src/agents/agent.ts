// Everything that agentcron knows about one client. Each folder here exports one, and list.ts registers it.
import type { JsonObject } from "../base/json.ts";
import type { StoredSession } from "../sessions/session.ts";
import type { Store } from "../sessions/store.ts";
import type { Grammar } from "./arguments.ts";
import type { ClientKind } from "./client.ts";

export interface Agent {
  /** As in `**Claude**` and `Claude-sessions`. */
  label: string;
  /** The variable that moves its folder. */
  homeVariable: string;
  /** The variable that names the file of its sessions. */
  storeVariable?: string;
  /** Its folder when the variable is not set, relative to the user's home. */
  homeFolder: string;
  /** Set if the variable names a parent of the folder: the rest of the path. */
  homeSubfolder?: string;
  /** Folders besides its own that are read by default. */
  otherDirs?(home: string): string[];
  /** Where it looks for the user's own `skills`, if that is not in its folder. */
  settingsDir?(env: Record<string, string | undefined>, home: string): string;
  /** The folders of a project in which it looks for `skills`. */
  skillFolders?: string[];
  /** The variable in which it gives its session's id to the commands that it runs. */
  sessionVariable?: string;
  /** The variables that can hold its login, which a service is never given. */
  keyVariables?: RegExp;
  /** The variables that choose whose servers it calls. They hold no key, so a service is given them. */
  providerVariables?: RegExp;
  /** For a folder in which it keeps only sessions, as in a sandbox: the folder that its variable must then lead to. */
  ownerOf?(dir: string): string | undefined;
  /** `dir` is the folder that the session lies in. */
  resumeCommand(id: string, dir?: string): string[];
  /**
   * For a client that can move a conversation to a new id: the id under which it goes on now, after every such move.
   * That is `id` itself if it has not moved. Reads only the ends of transcripts.
   */
  continuedIn?(dir: string, id: string): string;
  /** Added to that command, these make it go on in the working directory. Absent if it only can where it began. */
  resumeHereFlags?: string[];
  /** A command that has to run first for this session. */
  beforeResume?(session: Pick<StoredSession, "id" | "path">): string[] | undefined;
  /** Days after which the client deletes a transcript, and the setting that says so. Absent if it never does. */
  retention?(dir: string): { days: number; setting: string; file: string } | undefined;
  store: Store;
  clients: ClientKind;
  /** Asks its model one question, with no tools, hooks or transcript. Gives the reply's text. */
  ask?(question: ModelQuestion, workspace: ModelWorkspace): Promise<string>;
  /** How a `prompt` job runs it. A string says why it cannot, as in "it has no mode that keeps it from writing". */
  headless?: Headless | string;
}

export interface Headless {
  /** The client must take the prompt on stdin, print JSON lines, never wait for an answer, and keep a transcript. */
  launch(request: HeadlessRequest, workspace: ModelWorkspace): HeadlessLaunch | Promise<HeadlessLaunch>;
  /** For checking the user's `args`. */
  flags: {
    grammar: Grammar;
    /** With these the job could not follow the run or save its session. */
    hiding: string[];
    /** The flags and subcommands that go on with a session, which only the option `session` does without harm. */
    resuming: string[];
    /** Whether a flag, with its values, could undo `allow: "read"`. */
    mayWrite(flag: string[]): boolean;
    /** The same for a worktree's sandbox. */
    mayEscape(flag: string[]): boolean;
  };
  /** A command that fails if the client has no login. */
  loginCheck: string[];
  /** Keeps the client from acting on what others wrote, such as the name of a file to attach. */
  asData?(text: string): string;
  /** Notes in `outcome` what one line of its output says. */
  read(row: JsonObject, outcome: HeadlessOutcome): void;
  /** For a client that reports a denied call only as a line of stderr. */
  denialOnStderr?: RegExp;
}

export interface HeadlessRequest {
  /** For a new session, if the client can name one. */
  name?: string;
  /** The agent's folder. */
  dir: string;
  /** The session to go on with. Unless it is the job's own, its title and permissions must stay as they are. */
  session?: { id: string; isOwn: boolean };
  /**
   * Set if `cwd` is in a worktree. Nothing may then be written outside it, and nothing may run outside a sandbox.
   * `origin` is the same folder in the user's checkout.
   */
  worktree?: { origin: string; gitDir: string };
  cwd: string;
  /** The prompt, which it will get on stdin. */
  input: string;
  /** With `read` it must be unable to write, whatever the user's or the project's settings permit. */
  allow: "read" | "edit";
  /** The user's own flags, which go after ours. */
  args: string[];
}

interface HeadlessLaunch {
  argv: string[];
  env?: Record<string, string>;
  hasNoShell?: boolean;
  /** Removes what the client has left outside its own folders. */
  cleanUp?(): void;
}

export interface HeadlessOutcome {
  /** A worktree's sandbox does not work on this machine, so the agent could run no command. */
  hasNoShell?: boolean;
  /** What the client is retrying after, until it gets on. */
  trouble?: string;
  sessionId?: string;
  /** The last reply. */
  reply?: string;
  /** Tool calls that were not permitted. */
  denied: number;
  /** The client's words for why it failed. It fails the run whatever the exit code. */
  error?: string;
  /** The turn came to its end. Without this the run fails, since a client that is interrupted may exit 0. */
  completed?: boolean;
}

export interface ModelQuestion {
  instructions: string;
  /** What the instructions are about, inside tags. */
  material: string;
  /** The instructions, the reply's format and the material as one prompt. */
  whole: string;
  schema: JsonObject;
  model?: string;
}

/** A new, empty folder for the client's files. It also runs there, except for a `prompt` job, which has its own `cwd`. */
export interface ModelWorkspace {
  folder: string;
  /** Gives the file's path. */
  write(name: string, content: string): string;
  /** Gives a program's output if it succeeds. `findError` looks there for the program's own account of a failure. */
  run(argv: string[], input?: string, findError?: (stdout: string) => string | undefined): Promise<string>;
  failure(what: string, evidence?: string): Error;
}
