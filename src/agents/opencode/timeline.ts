// OpenCode changes its rows in place, but a session has to read as a log that only grows. So each thing is placed at
// the time when it happened, and the log stops at the first one that is still being written.
import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { IMAGE_PROMPT, isBlank } from "../../sessions/content.ts";
import type { TodoState } from "../../sessions/dialogue.ts";
import type { EventBody } from "../../sessions/session.ts";
import type { Item, SessionInfo, SessionRecords } from "./records.ts";
import { endsTurn, eventsAtEnd, eventsAtStart } from "./tools.ts";

type ModelCall<Kind> = { kind: Kind; message: JsonObject };

export interface Moment {
  timeMs: number;
  /** Its message is one that /undo has taken back. */
  isUndone: boolean;
  /** `request` and `response` are the start and the end of one call to the model. */
  what: EventBody | ModelCall<"request"> | ModelCall<"response"> | { kind: "unfinished" };
}

export interface Timeline {
  info: SessionInfo;
  moments: Moment[];
  damagedRows: number;
}

interface Message {
  data: JsonObject;
  createdMs: number;
  parts: { data: JsonObject; createdMs: number }[];
  add(timeMs: number, ...things: Moment["what"][]): void;
}

/** What one message needs to know of those before it. */
interface Context extends TodoState {
  lastPrompt?: string;
  /** After a compaction that a full context forced, the client sends the last prompt again. */
  mayRepeatPrompt?: boolean;
  /** The user message only announces a command that was typed after `!`. */
  isTypedCommand?: boolean;
}

const TYPED_COMMAND = "The following tool was executed by the user";

export function buildTimeline({ info, messages, partsOf }: SessionRecords): Timeline {
  const moments: Moment[] = [];
  const context: Context = {};
  const lastResponse = messages.findLast(({ data }) => data?.role === "assistant");
  let damagedRows = 0;
  let isUndone = false;
  for (const item of withoutHalfDeleted(messages, info)) {
    const { id, data } = item;
    const items = partsOf(id);
    isUndone ||= id === info.undoneFrom;
    damagedRows += [item, ...items].filter((one) => !one.data).length;
    if (!data) continue;
    const createdMs = asNumber(asObject(data.time).created) ?? moments.at(-1)?.timeMs ?? info.createdMs;
    const message: Message = {
      data,
      createdMs,
      parts: items.flatMap((part) =>
        part.data ? { data: part.data, createdMs: createdMs + Math.max(0, delayMs(id, part.id)) } : [],
      ),
      add: (timeMs, ...things) => moments.push(...things.map((what) => ({ timeMs, isUndone, what }))),
    };
    if (data.role === "user") addPrompt(message, context);
    else addResponse(message, context, item === lastResponse);
  }
  moments.sort((a, b) => a.timeMs - b.timeMs);
  const end = moments.findIndex(({ what }) => what.kind === "unfinished");
  return { info, moments: end < 0 ? moments : moments.slice(0, end), damagedRows };
}

/** The client deletes undone messages one by one, the prompt first. */
function withoutHalfDeleted(messages: Item[], { undoneFrom }: SessionInfo): Item[] {
  if (!undoneFrom || messages.some(({ id }) => id === undoneFrom)) return messages;
  return messages.slice(0, messages.findLastIndex((message) => delayMs(undoneFrom, message.id) < 0) + 1);
}

/**
 * How long after one id another was made; negative if before. An id starts with the low 36 bits of the clock. That is
 * the only lasting time of a part: those inside it are written again as it progresses, and its row's when it is copied.
 */
function delayMs(earlier: string, later: string): number {
  const clockOf = (id: string) => Number(`0x${id.slice(4, 13)}`);
  return ((clockOf(later) - clockOf(earlier) + 3 * 2 ** 35) % 2 ** 36) - 2 ** 35 || 0;
}

function addPrompt({ parts, createdMs, add }: Message, context: Context): void {
  const contents = parts.map(({ data }) => data);
  context.isTypedCommand = contents.some(({ synthetic, text }) => synthetic && text === TYPED_COMMAND);
  const compaction = contents.find(({ type }) => type === "compaction");
  const hasImage = contents.some(({ mime }) => String(mime).startsWith("image/"));
  const text = contents.flatMap(typedText).join("\n\n") || (hasImage ? IMAGE_PROMPT : "");
  if (compaction) add(createdMs, { kind: "compaction" });
  else if (text && !(context.mayRepeatPrompt && context.lastPrompt?.startsWith(text)))
    add(createdMs, { kind: "prompt", text });
  context.mayRepeatPrompt = compaction?.overflow === true;
  context.lastPrompt = text || context.lastPrompt;
}

/** The client adds `synthetic` parts for the model, and plugins add `ignored` ones for the screen. */
function typedText({ type, text, prompt, synthetic, ignored }: JsonObject): string[] {
  const said = asString(type === "subtask" ? prompt : type === "text" && !synthetic && !ignored && text);
  return said && !isBlank(said) ? [said.trimEnd()] : [];
}

function addResponse(message: Message, context: Context, isLast: boolean): void {
  const { data, parts, createdMs, add } = message;
  const completedMs = asNumber(asObject(data.time).completed);
  // An earlier one that never completed was cut off by a crash, and will not change.
  const isOpen = isLast && completedMs === undefined;
  const isSummary = data.summary === true;
  let lastMs = createdMs;
  if (!isSummary) add(createdMs, { kind: "request", message: data });
  for (const { data: part, createdMs: partMs } of isSummary ? [] : parts) {
    const { status, time, input } = asObject(part.state);
    const isStreaming = part.type === "text" && part.time !== undefined && !asObject(part.time).end;
    if (isOpen && (isStreaming || status === "pending")) add(partMs, { kind: "unfinished" });
    else if (part.type === "text") add(partMs, ...typedText(part).map((text) => ({ kind: "reply", text }) as const));
    else if (part.type !== "tool" || status === "pending") continue;
    else {
      if (context.isTypedCommand) add(partMs, { kind: "prompt", text: `!${asString(asObject(input).command) ?? ""}` });
      add(partMs, ...eventsAtStart(part, asString(asObject(data.path).cwd), context));
      const endMs = Math.max(partMs, asNumber(asObject(time).end) ?? 0);
      if (status !== "running") add(endMs, ...eventsAtEnd(part));
      lastMs = Math.max(lastMs, endMs);
    }
    lastMs = Math.max(lastMs, partMs);
  }
  if (completedMs === undefined) return;
  const endMs = Math.max(lastMs, completedMs);
  if (!isSummary) add(endMs, { kind: "response", message: data });
  add(endMs, ...endOfTurn(message, context));
}

function endOfTurn({ data, parts }: Message, { isTypedCommand }: Context): EventBody[] {
  const { name, data: details } = asObject(data.error);
  const calls = parts.map(({ data: part }) => part).filter(({ type }) => type === "tool");
  if (name === "MessageAbortedError" || calls.some(endsTurn)) return [{ kind: "turn-end", outcome: "aborted" }];
  if (name) return [{ kind: "turn-end", outcome: "error", message: asString(asObject(details).message) ?? `${name}` }];
  // Some providers say `stop` even when they have called a tool, and the client goes on.
  const isFinal = data.finish && data.summary !== true && calls.length === 0;
  return isFinal || isTypedCommand ? [{ kind: "turn-end", outcome: "complete" }] : [];
}
