import type { Reply, SessionEvent, SessionRef, ToolCall, TurnEnd } from "../../src/sessions/session.ts";
import { openSession } from "../../src/sessions/store.ts";

export interface LastTurn {
  /** When the user last said something. */
  promptedMs?: number;
  end?: TurnEnd & { timeMs?: number };
  /** A question or a plan that is still open. */
  asked?: Reply;
  /** The calls with no result, oldest first. */
  openCalls: ToolCall[];
}

export function readLastTurn(ref: SessionRef): LastTurn {
  let turn: LastTurn = { openCalls: [] };
  let previous: SessionEvent | undefined;
  // A question that blocks is followed at once by the call that asks it. Dismissing it is no prompt, but ends that call.
  let askingCallId: string | undefined;
  for (const event of openSession(ref).events()) {
    if (event.kind === "prompt") turn = { promptedMs: event.timeMs, openCalls: event.queued ? turn.openCalls : [] };
    else if (event.kind === "reply" && (event.form === "question" || event.form === "plan")) turn.asked = event;
    else if (event.kind === "turn-end") turn.end = event;
    else if (event.kind === "tool-call") {
      turn.openCalls.push(event);
      if (previous === turn.asked && event.toolKind === "other") askingCallId = event.id;
      // Work can go on beside a question, but not beside a plan.
      else if (turn.asked?.form === "plan") turn.asked = undefined;
    } else if (event.kind === "tool-result") {
      turn.openCalls = turn.openCalls.filter(({ id }) => id !== event.id);
      if (event.id === askingCallId) turn.asked = undefined;
    }
    previous = event;
  }
  return turn;
}
