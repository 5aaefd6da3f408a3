import path from "node:path";
import { AGENT_NAMES, isAgentName } from "../agents/registry.ts";
import { UsageError } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { describeTime, wasActive } from "../base/time.ts";
import { workingDirectory } from "../os/files.ts";
import { projectOf } from "../sessions/project.ts";
import { comparableName } from "../vault/names.ts";
import type { KnownSession } from "./known.ts";

export interface FilterFlags {
  project?: string;
  agent?: string;
  /** In milliseconds. */
  since?: number;
  until?: number;
  json?: boolean;
}

export const hasFilter = ({ project, agent, since, until }: FilterFlags) =>
  [project, agent, since, until].some((flag) => flag !== undefined);

export function createFilter(flags: FilterFlags): (session: KnownSession) => boolean {
  const { since: sinceMs, until: untilMs } = flags;
  const agent = flags.agent?.trim().toLowerCase();
  if (agent !== undefined && !isAgentName(agent))
    throw new UsageError(`--agent is "${flags.agent}". Give ${listOf(AGENT_NAMES, "or")}.`);
  if (sinceMs !== undefined && untilMs !== undefined && sinceMs > untilMs)
    throw new UsageError(`--since (${describeTime(sinceMs)}) is later than --until (${describeTime(untilMs)}).`);
  const project = flags.project === undefined ? undefined : comparableName(projectNamed(flags.project));
  return (session) =>
    (agent === undefined || session.agent === agent) &&
    (project === undefined || comparableName(session.project ?? "") === project) &&
    wasActive(session.spans, { sinceMs, untilMs });
}

function projectNamed(text: string): string {
  const isFolder = /^\.\.?$|\//.test(text);
  return isFolder ? (projectOf({ cwd: path.resolve(workingDirectory(), text) })?.name ?? "") : text.trim();
}
