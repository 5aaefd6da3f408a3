// restore --continue. The prompt is an argument of the resume command, so no key reaches a dialog that it could answer.
import { AGENTS } from "../../../src/agents/registry.ts";
import { isAgentRow, isSure } from "../document.ts";
import type { Command } from "./shell-line.ts";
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
  const prompt = continuation === "told" && isAgentRow(row) && AGENTS[row.tool].clients.promptArguments?.(PROMPT);
  return { ...command, argv: [...command.argv, ...(prompt || [])] };
}
