import type { Agent } from "./agent.ts";
import * as list from "./list.ts";

export type AgentName = keyof typeof list;

export const AGENTS: Record<AgentName, Agent> = list;
export const AGENT_NAMES = Object.keys(list).sort() as AgentName[];
export const AGENT_LABELS = AGENT_NAMES.map((name) => AGENTS[name].label);
/** Those that `model: { via }` can name. */
export const MODEL_AGENTS = AGENT_NAMES.filter((name) => AGENTS[name].ask);

export function isAgentName(name: unknown): name is AgentName {
  return AGENT_NAMES.includes(name as AgentName);
}

/** The agent of a session or source, whose name the config has already checked. */
export function agentOf({ agent }: { agent: string }): Agent {
  return AGENTS[agent as AgentName];
}

/** For messages that say how to turn the model on. */
export const MODEL_EXAMPLE = `model: { via: "${MODEL_AGENTS[0]}" }`;

/** The session in which this one's conversation goes on: itself, unless its client moved it to a new id. */
export function finalSessionId(source: { agent: string; dir: string }, id: string): string {
  return agentOf(source).continuedIn?.(source.dir, id) ?? id;
}
