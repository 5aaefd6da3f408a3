import { isoTime } from "../../base/time.ts";
import type { Subject } from "../../live/status.ts";
import { isInWindow, mergeSessions, Newest, type Query, type Row, type TimedRow } from "../query.ts";
import { knowingRewinds, scan, type Tracker } from "../scan.ts";

export interface PromptOptions {
  roles: string[];
  stripSkillBlocks?: boolean;
}

/** The live conversation, oldest first. Rewound turns are left out, but keep their numbers. */
export function listPrompts(query: Query, options: PromptOptions): Row[] {
  return mergeSessions(query, (subject) => readMessages(subject, query, options));
}

function readMessages(subject: Subject, query: Query, options: PromptOptions): TimedRow[] {
  const { kept } = knowingRewinds((isRewound) => {
    const kept = new Newest<TimedRow>(query.limit);
    const counts = { user: 0, assistant: 0 };
    const add: Tracker["add"] = (event) => {
      if (event.kind !== "prompt" && event.kind !== "reply") return;
      const { timeMs, turn } = event;
      const role = event.kind === "prompt" ? "user" : "assistant";
      const message_index = ++counts[role];
      if (!options.roles.includes(role) || isRewound(turn) || !isInWindow(query, timeMs)) return;
      const text = options.stripSkillBlocks ? stripSkillBlocks(event.text) : event.text;
      const row = { timestamp: isoTime(timeMs), path: subject.ref.path, turn_index: turn, message_index, role, text };
      if (text !== "") kept.add({ timeMs, row });
    };
    return { kept, ending: scan(subject, [{ add }]) };
  });
  return kept.oldestFirst();
}

/** Blocks that a client injects are never messages. This removes those that were pasted or quoted. */
function stripSkillBlocks(text: string): string {
  const pieces = text.split("</skill>");
  if (pieces.length === 1) return text;
  const last = pieces.pop();
  const outside = pieces.map((piece) =>
    piece.includes("<skill>") ? piece.split("<skill>", 1)[0] : `${piece}</skill>`,
  );
  return [...outside, last].join("").trim();
}
