import { clip, includesIgnoringCase, oneLine } from "../../base/text.ts";
import { isoTime } from "../../base/time.ts";
import type { Subject } from "../../live/status.ts";
import type { SessionEvent, TurnOutcome } from "../../sessions/session.ts";
import { isInWindow, mergeSessions, Newest, type Query, type Row } from "../query.ts";
import { knowingRewinds, scan, type Tracker } from "../scan.ts";
import { elapsedMs } from "../tool-runs.ts";

export interface TurnOptions {
  status?: string;
  contains?: string;
  includeTools?: boolean;
}

interface Turn {
  index: number;
  status?: TurnOutcome | "ongoing" | "rewound" | "unknown";
  timeMs?: number;
  endMs?: number;
  prompt: string;
  lastReply?: string;
  /** The last thing that the agent did was to call a tool. */
  isMidCall?: boolean;
  hasMatch: boolean;
  tools: string[];
  outputTokens: number;
  contextTokens: number;
}

const PREVIEW_LENGTH = 120;
const OPEN_TURN_STATUS = { running: "ongoing", stopped: "aborted", unknown: "unknown" } as const;

/** Newest first. */
export function listTurns(query: Query, options: TurnOptions): Row[] {
  return mergeSessions(query, (subject) => readTurns(subject, query, options).turns).reverse();
}

/** Oldest first. The trackers `alongside` hear the session once, even if it is read twice. */
export function readTurns(subject: Subject, query: Query, options: TurnOptions, alongside: Tracker[] = []) {
  const { kept, ending } = knowingRewinds((isRewound, isRepeat) => {
    const kept = new Newest<Turn>(query.limit);
    const tracker = trackTurns(options.contains, (turn) => {
      if (isRewound(turn.index)) turn.status = "rewound";
      const isWanted = turn.hasMatch && (options.status ?? turn.status) === turn.status;
      if (isWanted && isInWindow(query, turn.timeMs)) kept.add(turn);
    });
    return { kept, ending: scan(subject, isRepeat ? [tracker] : [tracker, ...alongside]) };
  });
  const preview = (text?: string) => text && clip(oneLine(query.redact(text)), PREVIEW_LENGTH);
  const toRow = (turn: Turn): Row => ({
    started_at: isoTime(turn.timeMs),
    duration_ms: elapsedMs(turn.timeMs, turn.endMs),
    status: turn.status,
    turn_index: turn.index,
    user_preview: preview(turn.prompt),
    assistant_preview: preview(turn.lastReply),
    model: ending.facts.model,
    tool_count: turn.tools.length,
    output_tokens: turn.outputTokens,
    total_tokens: turn.outputTokens + turn.contextTokens,
    ...(options.includeTools && { tools_json: JSON.stringify(turn.tools) }),
    path: subject.ref.path,
  });
  return { turns: kept.oldestFirst().map((turn) => ({ timeMs: turn.timeMs, row: toRow(turn) })), ending };
}

function trackTurns(contains: string | undefined, report: (turn: Turn) => void): Tracker {
  let turn: Turn | undefined;
  return {
    add(event) {
      if (event.kind === "prompt") {
        // A queued prompt takes the work over. Any other finds the turn ended, or cut off by a crash.
        const isCutOff = !event.queued && turn?.isMidCall;
        if (turn) report({ ...turn, status: turn.status ?? (isCutOff ? "aborted" : "complete") });
        const { turn: index, timeMs, text: prompt } = event;
        turn = { index, timeMs, prompt, hasMatch: !contains, tools: [], outputTokens: 0, contextTokens: 0 };
      }
      if (!turn) return;
      if (contains && (event.kind === "prompt" || event.kind === "reply")) {
        turn.hasMatch ||= includesIgnoringCase(event.text, contains);
      }
      extendTurn(turn, event);
    },
    finish({ facts, status: { state } }) {
      if (turn) report({ ...turn, status: facts.turnOpen ? OPEN_TURN_STATUS[state] : (turn.status ?? "complete") });
    },
  };
}

function extendTurn(turn: Turn, event: SessionEvent): void {
  if (event.kind === "reply" && event.form === "recap") return;
  if (event.kind === "reply") turn.lastReply = event.text;
  if (event.kind === "tool-call") turn.tools.push(event.name);
  if (event.kind === "reply" || event.kind === "tool-call") turn.isMidCall = event.kind === "tool-call";
  if (event.kind === "turn-end") turn.status = event.outcome;
  if (event.kind === "turn-end" || event.kind === "reply") turn.endMs = event.timeMs;
  if (event.kind === "usage") {
    turn.outputTokens += event.outputTokens;
    turn.contextTokens = event.contextTokens || turn.contextTokens;
  }
}
