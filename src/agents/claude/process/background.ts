// The Left key ("for agents") moves a conversation to a background process, under a new session id. The old transcript
// ends with a `continued-in` row, and the pane's process becomes a viewer, as `claude attach` and `claude agents` are.
import path from "node:path";
import { asObject, asString, type JsonObject } from "../../../base/json.ts";
import { asSessionId } from "../../arguments.ts";
import type { Client, Doing, Holding } from "../../client.ts";
import { peekObject, readTail } from "../../peek.ts";
import type { PidFile } from "./pid-files.ts";
import { Projects } from "./projects.ts";

type Job = Doing & { sessionId: string; cwd?: string };

export interface Folder {
  dir: string;
  projects: Projects;
  /** The pid files of its live background sessions. */
  jobs: PidFile[];
}

/** A session in which the user went on talking after the move stays where it is, as does one whose successor is gone. */
export function continuedIn(dir: string, id: string, projects = new Projects(dir)): string {
  const passed = new Set<string>();
  let current = id;
  for (let file = projects.find(id); file && !passed.has(file.stem); ) {
    current = file.stem;
    passed.add(current);
    const last = readTail(file.path).findLast((row) => row.type === "continued-in" || isConversation(row));
    const next = asSessionId(asString(last?.continuedInSessionId));
    file = next ? projects.find(next) : undefined;
  }
  return current;
}

/** Merely opening a session and leaving it adds rows too. */
function isConversation({ type, isMeta, message }: JsonObject): boolean {
  const { content, model } = asObject(message);
  if (type === "assistant") return model !== "<synthetic>";
  return type === "user" && !isMeta && !/^<(?:command-name|local-command-)/.test(asString(content) ?? "");
}

/**
 * The background session that a viewer shows, or a client that has parked its own. The user can open another from the
 * list of sessions, and only the pane's title follows that.
 */
export function findShown(client: Client, parked: PidFile | undefined, folder: Folder): Holding | undefined {
  const target = parked?.parkedJobId ?? client.launch.target;
  const named = target ? findJob(target, folder) : undefined;
  const title = client.pane?.title;
  // A spinner or a mark may come before the name.
  const isInTitle = ({ name }: PidFile) => name && [title, title?.replace(/^[^\p{L}\p{N}] /u, "")].includes(name);
  const titled = parked && isInTitle(parked) ? [] : folder.jobs.filter(isInTitle);
  const hold = (job: Job, evidence: Pick<Holding, "match" | "note">): Holding => {
    const { sessionId, activity, activitySinceMs, cwd = client.cwd } = job;
    client.cwd = cwd;
    return { client, sessionId, activity, activitySinceMs, ...evidence, empty: !folder.projects.find(sessionId, cwd) };
  };
  // `claude attach` sets no title, so its pane may still have an earlier program's.
  if (titled[0] && !client.launch.target && !titled.some((job) => job === named)) {
    return hold(titled[0], { match: titled.length > 1 ? "guess" : "title", note: "name in the pane title" });
  }
  const evidence = { match: "exact", note: "background session" } as const;
  if (!parked) return named && hold(named, evidence);
  // The move takes a moment, during which only the old transcript exists.
  if (named && folder.projects.find(named.sessionId, named.cwd)) return hold(named, evidence);
  return hold({ sessionId: continuedIn(folder.dir, parked.sessionId, folder.projects), cwd: parked.cwd }, evidence);
}

/** As `claude attach` does: by the start of its id, else by its name or a part of that. */
function findJob(target: string, { dir, jobs }: Folder): Job | undefined {
  const wanted = target.toLowerCase();
  const tests = [
    ({ jobId, sessionId }: PidFile) => jobId?.startsWith(wanted) || sessionId.startsWith(wanted),
    ({ name }: PidFile) => name?.toLowerCase() === wanted,
    ({ name }: PidFile) => name?.toLowerCase().includes(wanted),
  ];
  const [job, ...others] = tests.map((test) => jobs.filter(test)).find((found) => found.length > 0) ?? [];
  return job && others.length === 0 ? job : readStoppedJob(dir, wanted);
}

/** A job's folder outlives its process, which stops after an idle hour and may be the first to die at shutdown. */
function readStoppedJob(dir: string, jobId: string): Job | undefined {
  if (!/^\w+$/.test(jobId)) return undefined;
  const state = peekObject(path.join(dir, "jobs", jobId, "state.json"));
  const sessionId = asSessionId(asString(state.resumeSessionId ?? state.sessionId));
  return sessionId ? { sessionId, cwd: asString(state.cwd) } : undefined;
}
