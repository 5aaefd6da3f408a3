import path from "node:path";
import { AGENT_NAMES, isAgentName } from "../agents/registry.ts";
import { UsageError } from "../base/errors.ts";
import { fromRoot } from "../base/paths.ts";
import { listOf } from "../base/text.ts";
import { describeTime, wasActive } from "../base/time.ts";
import { peekText, statIfPresent, workingDirectory } from "../os/files.ts";
import { projectOf } from "../sessions/project.ts";
import { comparableName } from "../vault/names.ts";
import type { KnownSession, KnownSessions } from "./known.ts";

const EDIT_LINE = /^\[→ \S*(?:edit|write|patch|replace|create)\S*: (.+)\]\r?$/gim;

export interface FilterFlags {
  project?: string;
  agent?: string;
  branch?: string;
  file?: string;
  /** In milliseconds. */
  since?: number;
  until?: number;
  json?: boolean;
}

export const hasFilter = ({ project, agent, branch, file, since, until }: FilterFlags) =>
  [project, agent, branch, file, since, until].some((flag) => flag !== undefined);

export function createFilter(flags: FilterFlags, { notes }: KnownSessions): (session: KnownSession) => boolean {
  const { since: sinceMs, until: untilMs } = flags;
  const agent = flags.agent?.trim().toLowerCase();
  if (agent !== undefined && !isAgentName(agent))
    throw new UsageError(`--agent is "${flags.agent}". Give ${listOf(AGENT_NAMES, "or")}.`);
  if (sinceMs !== undefined && untilMs !== undefined && sinceMs > untilMs)
    throw new UsageError(`--since (${describeTime(sinceMs)}) is later than --until (${describeTime(untilMs)}).`);
  const project = flags.project === undefined ? undefined : comparableName(projectNamed(flags.project));
  const branch = flags.branch?.trim().replace(/^refs\/heads\//, "");
  const isFile = flags.file === undefined ? undefined : createFileTest(flags.file);
  const hasChanged = ({ id, files = [], cwd = "/", transcript, isBehindNote }: KnownSession) => {
    const noted = transcript && !isBehindNote ? [] : notes.filesOf(id).flatMap(editedFilesIn);
    return [...files.map(([file]) => file), ...noted].some((file) => isFile?.(path.resolve(cwd, file)));
  };
  return (session) =>
    (agent === undefined || session.agent === agent) &&
    (project === undefined || comparableName(session.project ?? "") === project) &&
    (branch === undefined || session.branches?.includes(branch) === true) &&
    wasActive(session.spans, { sinceMs, untilMs }) &&
    (!isFile || hasChanged(session));
}

/** Only whole names match, so `a.ts` is not `data.ts`. A full path also matches in another checkout. */
function createFileTest(text: string): (file: string) => boolean {
  if (text.trim() === "") throw new UsageError("--file is empty. Give the end of a path, such as src/app.ts.");
  const given = path.normalize(text.trim());
  const top = path.isAbsolute(given) ? projectOf({ cwd: path.dirname(given) })?.root : undefined;
  const inProject = top && statIfPresent(path.join(top, ".git")) ? fromRoot(given, top) : given;
  // Joining to the root also drops a leading `../`.
  const ending = path.join("/", inProject).normalize("NFC");
  return (file) => file.normalize("NFC").endsWith(ending);
}

/** Where there is no transcript, the note's tool lines tell. */
function editedFilesIn(note: string): string[] {
  const lines = [...peekText(note).matchAll(EDIT_LINE)];
  return lines.flatMap(([, files = ""]) => files.replace(/^`+ ?| ?`+$|\\(?=\W|_)/g, "").split(", "));
}

function projectNamed(text: string): string {
  const isFolder = /^\.\.?$|\//.test(text);
  return isFolder ? (projectOf({ cwd: path.resolve(workingDirectory(), text) })?.name ?? "") : text.trim();
}
