// The text of a notice, such as: api (work:2.0) "Rotate the signing keys": Claude has waited 2m to run `npm publish`
import { roughDuration } from "../../src/base/duration.ts";
import { clipAtWord } from "../../src/base/text.ts";
import { describeOutlook } from "../../src/catalog/stopped.ts";
import type { Redact } from "../../src/redact/redactor.ts";
import type { Stop } from "../../src/sessions/stop.ts";
import { describeRequest, type LastTurn, quote } from "../../src/summary/last-turn.ts";

const MAX_TITLE_CHARS = 60;

/** Every part is already redacted. */
export function describeSession({ project, pane, title }: { project?: string; pane?: string; title?: string }): string {
  const parts = [project ?? "No project", pane && `(${pane})`, title && `"${clipAtWord(title, MAX_TITLE_CHARS)}"`];
  return parts.filter(Boolean).join(" ");
}

export function describeWait(waitedMs: number, turn: LastTurn | undefined, redact: Redact): string {
  return `has waited ${roughDuration(waitedMs)} ${describeRequest(turn ?? { openCalls: [] }, redact)}`;
}

export function describeEnd(tookMs: number, hasBackgroundWork?: boolean): string {
  return `finished after ${roughDuration(tookMs)}${hasBackgroundWork ? ", but a background command still runs" : ""}`;
}

export function describeStop(stop: Stop, goesOnMs: number | undefined, { end }: LastTurn, redact: Redact): string {
  const outlook = [describeOutlook(stop, goesOnMs), !goesOnMs && "will not go on by itself"]
    .filter(Boolean)
    .join(", and ");
  if (stop.resetsMs) return `is stopped by a usage limit ${outlook}`;
  const cause = stop.by === "limit" ? "is stopped by a usage limit" : "stopped with an error";
  return `${cause}, and ${outlook}${end?.message ? `: ${quote(end.message, redact)}` : ""}`;
}
