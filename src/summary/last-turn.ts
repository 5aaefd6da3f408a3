// How a session's last turn stands, and what it asks of the user.
import { clipAtWord, oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import type { Reply, SessionEvent, SessionRef, ToolCall, TurnEnd } from "../sessions/session.ts";
import { openSession } from "../sessions/store.ts";

const MAX_QUOTE_CHARS = 160;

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

/** What follows "waits", such as `for approval of its plan`. */
export function describeRequest({ asked, openCalls }: LastTurn, redact: Redact): string {
  if (asked?.form === "plan") return "for approval of its plan";
  // The choices follow the question.
  if (asked) return `for an answer: ${quote(redact(asked.text).split(/\n+- /)[0] ?? "", redact)}`;
  // Calls are approved in order. A worker's own calls are not in this transcript.
  const call = openCalls.find(({ toolKind }) => toolKind !== "spawn" && toolKind !== "wait");
  if (!call) return "for you";
  if (call.command) return `to run \`${quote(call.command, redact)}\``;
  const detail = quote(call.detail, redact);
  if (call.toolKind === "edit" && detail) return `to edit ${detail}`;
  return `to use ${oneLine(call.name)}${detail && `: ${detail}`}`;
}

export function quote(text: string, redact: Redact): string {
  return clipAtWord(oneLine(redact(text)), MAX_QUOTE_CHARS);
}
