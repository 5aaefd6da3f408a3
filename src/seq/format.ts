import { fitsTerminal, formatTable } from "../base/table.ts";
import { oneLine, stripControls } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import type { Cell, Row } from "./query.ts";

export type RowFormat = "table" | "json" | "jsonl" | "csv";

const MAX_NARROW_FIELDS = 5;
/** The ids, paths, counts and seconds get only the room that what was said or run leaves. */
const SAID = ["text", "command_text", "user_preview", "assistant_preview"];
const BEARINGS = ["timestamp", "started_at", "role", "tool_name", "status", "lifecycle_status", "exit_code"];
const TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d):[\d.]+Z$/;

/** Every format has the same columns. An absent value is blank, or null in JSON. */
export function formatRows(rows: Row[], format: RowFormat, redact: Redact): string[] {
  if (format === "json") return [formatJson(rows, redact, 2)];
  if (format === "jsonl") return rows.map((row) => formatJson(row, redact));
  const header = Object.keys(rows[0] ?? {});
  if (header.length === 0) return format === "table" ? ["(no results)"] : [];
  const text = (cell: Cell) => (typeof cell === "string" ? redact(stripControls(cell)) : String(cell ?? ""));
  const cellsIn = (columns: string[]) => rows.map((row) => columns.map((column) => text(row[column])));
  if (format === "csv") return [header, ...cellsIn(header)].map((line) => line.map(quoteCsv).join(","));

  const underline = header.map((name) => "-".repeat(name.length));
  const lines = [header, underline, ...cellsIn(header).map((line) => line.map(oneLine))];
  const hasSaid = header.length > MAX_NARROW_FIELDS && header.some((name) => SAID.includes(name));
  if (!hasSaid || fitsTerminal(lines)) return formatTable(lines);

  const brief = lines.map((line) => line.map((cell) => cell.replace(TIME, "$1")));
  const only = (names: string[]) => brief.map((line) => line.filter((_, at) => names.includes(header[at] ?? "")));
  const shown = header.filter((name) => SAID.includes(name) || BEARINGS.includes(name));
  for (const name of header) if (!shown.includes(name) && fitsTerminal(only([...shown, name]))) shown.push(name);
  return formatTable(only(shown), { leftOut: header.length - shown.length });
}

/** Strings are redacted before they are encoded, since an escape such as `\n` would hide a secret's start. */
export function formatJson(value: unknown, redact: Redact, indent?: number): string {
  const replace = (_key: string, field: unknown) => (typeof field === "string" ? redact(field) : (field ?? null));
  return JSON.stringify(value, replace, indent);
}

function quoteCsv(cell: string): string {
  return /[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
