// Tells the event log what a session's timeline holds.
import { sumOf } from "../../base/group.ts";
import { asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import type { buildTimeline } from "./timeline.ts";

export function reportTimeline({ info, moments, damagedRows }: ReturnType<typeof buildTimeline>, log: EventLog): void {
  const { facts } = log;
  facts.title = info.title;
  facts.startedMs = info.createdMs;
  facts.clientVersion = info.version;
  facts.headless = info.headless;
  facts.skippedLines = damagedRows;
  if (info.parentId) facts.worker = { parentId: info.parentId, name: info.title };
  facts.movedFrom = info.movedFrom;
  for (const directory of [info.directory, ...(info.movedFrom ?? [])]) log.visit(directory);

  const undone: { fromTurn: number; timeMs: number }[] = [];
  const lastResponseMs = moments.findLast(({ what }) => what.kind === "request")?.timeMs;
  /** Until when the model was at work on its latest response. */
  let busyUntilMs = 0;
  for (const { timeMs, isUndone, what } of moments) {
    log.timeMs = timeMs;
    switch (what.kind) {
      case "request":
        facts.turnOpen = true;
        facts.model = asString(what.message.modelID) ?? facts.model;
        log.visit(asString(asObject(what.message.path).cwd));
        busyUntilMs = asNumber(asObject(what.message.time).completed) ?? (timeMs === lastResponseMs ? Infinity : 0);
        break;
      case "response":
        // A fork begins with copies of its parent's messages, which keep their times.
        if (!isUndone && timeMs >= info.createdMs) countTokens(asObject(what.message.tokens), log);
        break;
      case "prompt":
        log.emit(timeMs < busyUntilMs && !what.text.startsWith("!") ? { ...what, queued: true } : what);
        facts.turnOpen = true;
        if (isUndone) undone.unshift({ fromTurn: facts.turns, timeMs });
        break;
      case "turn-end":
        log.endTurn(what.outcome, what.message);
        break;
      case "unfinished":
        break;
      default:
        log.emit(what);
    }
  }
  // One for each prompt, the latest first, so that a second /undo only adds to the log.
  for (const { fromTurn, timeMs } of undone) {
    log.timeMs = timeMs;
    log.emit({ kind: "rewind", fromTurn });
    facts.turnOpen = false;
  }
}

/** The client's `input` leaves out the cache, and its `output` the reasoning. */
function countTokens(tokens: JsonObject, log: EventLog): void {
  const sum = (...counts: unknown[]) => sumOf(counts, (count) => asNumber(count) ?? 0);
  const { read, write } = asObject(tokens.cache);
  const input = sum(tokens.input, read, write);
  const output = sum(tokens.output, tokens.reasoning);
  log.countUsage({ output, input, cached: sum(read), written: sum(write), context: input });
}
