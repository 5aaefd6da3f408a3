// Rows as people read them. The file keeps commands whole; what is shown has secrets taken out.

import path from "node:path";
import { formatTable } from "../../src/base/table.ts";
import { oneLine } from "../../src/base/text.ts";
import type { Redact } from "../../src/redact/redactor.ts";
import type { Row } from "./document.ts";

export function formatRowTable(lines: string[][], redact: Redact): string {
  return formatTable(
    lines.map((cells) => cells.map((cell) => oneLine(redact(cell)))),
    { wrap: true },
  ).join("\n");
}

/** `main:1.0`, and on another server than the default, `work/main:1.0`. */
export function describePlace(place: { socket: string; session: string; window: number; pane: number }): string {
  const server = path.basename(place.socket);
  return `${server === "default" ? "" : `${server}/`}${place.session}:${place.window}.${place.pane}`;
}

/** What the user should know before relying on a row. */
export function describeCaveats({ match, note, restore_default, dropped_flags }: Row): string {
  const label = match === "guess" ? "GUESS: " : match === "none" ? "FALLBACK: " : "";
  const needsFlag = restore_default === false ? " with --commands" : "";
  return `${label}${note}${needsFlag}${dropped_flags ? `; dropped ${dropped_flags.join(" ")}` : ""}`;
}
