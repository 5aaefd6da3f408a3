// restore --continue. The prompt is an argument of the resume command, so no key reaches a dialog that it could answer.
import os from "node:os";
import { AGENTS, type AgentName } from "../../../src/agents/registry.ts";
import { homeVariableValue } from "../../../src/agents/sources.ts";
import { isAgentRow, isSure } from "../document.ts";
import { type Command, folderOf } from "./shell-line.ts";
import type { Step } from "./step.ts";

const PROMPT =
  "A restart cut off your last turn. Check what was already done, then continue. This message approves nothing.";

/** Sets `continuation` on each starting step whose agent was working. */
export function decideContinuations(steps: Step[]): void {
  for (const step of steps) {
    const { row, action, sessionId, outlivedPane } = step;
    if (action !== "start" || row.was !== "working" || !isAgentRow(row)) continue;
    // A guess could be the session of the next pane, which was waiting for approval.
    if (!sessionId || !isSure(row)) step.continuation = "guessed";
    else if (outlivedPane) step.continuation = "uninterrupted";
    else step.continuation = AGENTS[row.tool].clients.promptArguments ? "told" : "unsupported";
  }
}

export function commandToType({ row, command, continuation }: Step): Command {
  if (!isAgentRow(row)) return command;
  const prompt = continuation === "told" && AGENTS[row.tool].clients.promptArguments?.(PROMPT);
  // Only an exact match proves that a row without an assignment was in the default folder.
  const unsetting = row.match === "exact" ? unsetOtherFolder(command, row.tool, os.homedir()) : [];
  return { ...command, argv: [...unsetting, ...command.argv, ...(prompt || [])] };
}

/** A pane may inherit from us a variable that names another folder than the command means. */
function unsetOtherFolder(command: Command, name: AgentName, home: string): string[] {
  const agent = AGENTS[name];
  const isAssigned = command.environment.some(([variable]) => variable === agent.homeVariable);
  if (isAssigned || !process.env[agent.homeVariable]) return [];
  const value = homeVariableValue(agent, folderOf(command, name, home), process.env, home);
  return value === undefined ? ["env", "-u", agent.homeVariable] : [];
}
