// What the environment says about the agents: where each keeps its sessions, and which variables they set.

import path from "node:path";
import { abbreviateHome, expandHome } from "../base/paths.ts";
import { listOf } from "../base/text.ts";
import { realPath } from "../os/files.ts";
import type { Source } from "../sessions/session.ts";
import type { Agent } from "./agent.ts";
import { AGENT_NAMES, AGENTS } from "./registry.ts";

type Environment = Record<string, string | undefined>;

/** The folder that a client with this environment uses. A relative value starts at `cwd`. */
export function agentDir(agent: Agent, env: Environment, home: string, cwd = ""): string {
  const moved = env[agent.homeVariable];
  if (!moved) return path.join(home, agent.homeFolder);
  return path.resolve(cwd, expandHome(moved, home), agent.homeSubfolder ?? "");
}

/**
 * The value of the agent's variable that makes a client use this folder, or undefined if it must be unset. A client can
 * tell an unset variable from one that names its default folder, and can key its login by the value's text. So a value
 * in `env` that is already right keeps its spelling.
 */
export function homeVariableValue(agent: Agent, store: string, env: Environment, home: string): string | undefined {
  const dir = agent.ownerOf?.(store) ?? store;
  const { homeVariable, homeSubfolder } = agent;
  const leadsThere = (variables: Environment) => realPath(agentDir(agent, variables, home)) === realPath(dir);
  const current = env[homeVariable];
  if (current && path.isAbsolute(current) && leadsThere(env)) return current;
  if (leadsThere({})) return undefined;
  return homeSubfolder && dir.endsWith(`/${homeSubfolder}`) ? dir.slice(0, -homeSubfolder.length - 1) : dir;
}

export function defaultSources(env: Environment, home: string): Source[] {
  return AGENT_NAMES.flatMap((agent) => {
    const dirs = [agentDir(AGENTS[agent], env, home), ...(AGENTS[agent].otherDirs?.(home) ?? [])];
    return dirs.map((dir) => ({ agent, dir }));
  });
}

/** Unsets what an agent sets for its own commands, which would tie a client that we start to its session or pane. */
export function withoutCallerVariables(env: Environment): Record<string, undefined> {
  const names = Object.keys(env).filter((name) => name === "TMUX_PANE" || isAgentVariable(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

export function isAgentVariable(name: string): boolean {
  return AGENT_NAMES.some((agent) => AGENTS[agent].clients.ownVariables.test(name));
}

export function describeSources({ sources, home }: { sources: Source[]; home: string }): string {
  const folders = sources.map(({ dir }) => abbreviateHome(dir, home));
  return listOf(folders, "or") || "the config's empty list of sources";
}
