// Everything that agentcron knows about one client. Each folder here exports one, and list.ts registers it.
import type { JsonObject } from "../base/json.ts";
import type { StoredSession } from "../sessions/session.ts";
import type { Store } from "../sessions/store.ts";
import type { ClientKind } from "./client.ts";

export interface Agent {
  /** As in `**Claude**` and `Claude-sessions`. */
  label: string;
  /** The variable that moves its folder. */
  homeVariable: string;
  /** Its folder when the variable is not set, relative to the user's home. */
  homeFolder: string;
  /** Set if the variable names a parent of the folder: the rest of the path. */
  homeSubfolder?: string;
  /** Folders besides its own that are read by default. */
  otherDirs?(home: string): string[];
  /** The folders of a project in which it looks for `skills`. */
  skillFolders?: string[];
  /** The variable in which it gives its session's id to the commands that it runs. */
  sessionVariable?: string;
  /** The variables that can hold its login, which a service is never given. */
  keyVariables?: RegExp;
  resumeCommand(id: string): string[];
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

/** A new, empty folder in which the client runs. */
export interface ModelWorkspace {
  /** Gives the file's path. */
  write(name: string, content: string): string;
  /** Gives a program's output if it succeeds. `findError` looks there for the program's own account of a failure. */
  run(argv: string[], input?: string, findError?: (stdout: string) => string | undefined): Promise<string>;
  failure(what: string, evidence?: string): Error;
}
