// OpenCode changes its rows in place, but a session has to read as a log that only grows. So each thing is placed at
// the time when it happened, and the log stops at the first one that is still being written.
import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { IMAGE_PROMPT } from "../../sessions/content.ts";
import type { TodoState } from "../../sessions/dialogue.ts";
import type { EventBody } from "../../sessions/session.ts";
import { createdMsOf, delayMs, type Item, type SessionInfo, type SessionRecords, TYPED_COMMAND } from "./records.ts";
import { readPrompt, shownText } from "./text.ts";
import { endsTurn, eventsAtEnd, eventsAtStart } from "./tools.ts";

interface Moment {
  timeMs: number;
  /** Its message is one that /undo has taken back. */
  isUndone: boolean;
  /** `request` and `response` are the start and the end of one call to the model. */
  what: EventBody | { kind: "request" | "response"; message: JsonObject } | { kind: "unfinished" };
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

/** With `isCutOff`, what is unfinished will stay so, and holds nothing back. */
export function buildTimeline({ info, messages, partsOf }: SessionRecords, isCutOff = false) {
  /** Times give the order only within one stretch. The next begins where the clock was set back. */
  const stretches: Moment[][] = [[]];
  const context: Context = {};
  const lastResponse = messages.findLast(({ data }) => data?.role === "assistant" && !data.isTyped);
  let damagedRows = 0;
  let isUndone = false;
  let previousMs = info.createdMs;
  for (const item of withoutHalfDeleted(messages, info)) {
    const { id, data } = item;
    const items = partsOf(id);
    isUndone ||= id === info.undoneFrom;
    damagedRows += [item, ...items].filter((one) => !one.data).length;
    if (!data) continue;
    const createdMs = createdMsOf(data) ?? previousMs;
    if (item.isInPlace || createdMs < previousMs) stretches.push([]);
    previousMs = createdMs;
    // In version 1 only its id has a part's lasting time: those inside it are written again as it progresses, and its
    // row's when it is copied.
    const timeOf = (part: Item) => part.createdMs ?? createdMs + Math.max(0, delayMs(id, part.id));
    const message: Message = {
      data,
      createdMs,
      parts: items.flatMap((part) => (part.data ? { data: part.data, createdMs: timeOf(part) } : [])),
      add: (timeMs, ...things) => stretches.at(-1)?.push(...things.map((what) => ({ timeMs, isUndone, what }))),
    };
    if (data.role === "user") addPrompt(message, context, info.headless || data.isFromRun === true);
    else if (data.role === "assistant") addResponse(message, context, item === lastResponse && !isCutOff);
    // Version 2 can give up before it has asked the model anything.
    else if (stretches.at(-2)?.at(-1)?.what.kind !== "turn-end") message.add(createdMs, ...endOfTurn(message, {}));
  }
  const moments = stretches.flatMap((stretch) => stretch.sort((a, b) => a.timeMs - b.timeMs));
  const end = moments.findIndex(({ what }) => what.kind === "unfinished");
  return { info, moments: end < 0 ? moments : moments.slice(0, end), damagedRows };
}

/** The client deletes undone messages one by one, the prompt first. */
function withoutHalfDeleted(messages: Item[], { undoneFrom }: SessionInfo): Item[] {
  if (!undoneFrom || messages.some(({ id }) => id === undoneFrom)) return messages;
  return messages.slice(0, messages.findLastIndex((message) => delayMs(undoneFrom, message.id) < 0) + 1);
}

function addPrompt({ parts, createdMs, add }: Message, context: Context, isFromRun: boolean): void {
  const contents = parts.map(({ data }) => data);
  context.isTypedCommand = contents.some(({ synthetic, text }) => synthetic && text === TYPED_COMMAND);
  const compaction = contents.find(({ type }) => type === "compaction");
  const hasImage = contents.some(({ mime }) => String(mime).startsWith("image/"));
  const text = contents.flatMap(shownText).join("\n\n") || (hasImage ? IMAGE_PROMPT : "");
  if (compaction) add(createdMs, { kind: "compaction" });
  else if (text && !(context.mayRepeatPrompt && context.lastPrompt?.startsWith(text)))
    add(createdMs, ...readPrompt(text, contents, isFromRun));
  context.mayRepeatPrompt = compaction?.overflow === true;
  context.lastPrompt = text || context.lastPrompt;
}

function addResponse(message: Message, context: Context, isLast: boolean): void {
  const { data, parts, createdMs, add } = message;
  const completedMs = asNumber(asObject(data.time).completed);
  // An earlier one that never completed was cut off by a crash, and will not change.
  const isOpen = isLast && completedMs === undefined;
  const isSummary = data.summary === true;
  let lastMs = createdMs;
  if (!isSummary) add(createdMs, { kind: "request", message: data });
  if (isOpen && data.isStreaming) add(createdMs, { kind: "unfinished" });
  for (const { data: part, createdMs: partMs } of isSummary ? [] : parts) {
    const { status, time, input } = asObject(part.state);
    const isStreaming = part.type === "text" && part.time !== undefined && !asObject(part.time).end;
    if (isOpen && (isStreaming || status === "pending")) add(partMs, { kind: "unfinished" });
    else if (part.type === "text") add(partMs, ...shownText(part).map((text) => ({ kind: "reply", text }) as const));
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
  // It can still grow, so later stretches have to wait.
  if (isOpen) add(Number.POSITIVE_INFINITY, { kind: "unfinished" });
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
