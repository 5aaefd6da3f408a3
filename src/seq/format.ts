import { formatTable } from "../base/table.ts";
import { oneLine, stripControls } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import type { Cell, Row } from "./query.ts";

export type RowFormat = "table" | "json" | "jsonl" | "csv";

/** Every format has the same columns. An absent value is blank, or null in JSON. */
export function formatRows(rows: Row[], format: RowFormat, redact: Redact): string[] {
  if (format === "json") return [formatJson(rows, redact, 2)];
  if (format === "jsonl") return rows.map((row) => formatJson(row, redact));
  const header = Object.keys(rows[0] ?? {});
  if (header.length === 0) return format === "table" ? ["(no results)"] : [];
  const text = (cell: Cell) => (typeof cell === "string" ? redact(stripControls(cell)) : String(cell ?? ""));
  const cells = rows.map((row) => header.map((column) => text(row[column])));
  if (format === "csv") return [header, ...cells].map((line) => line.map(quoteCsv).join(","));
  const rule = header.map((name) => "-".repeat(name.length));
  return formatTable([header, rule, ...cells.map((line) => line.map(oneLine))]);
}

/** Strings are redacted before they are encoded, since an escape such as `\n` would hide a secret's start. */
export function formatJson(value: unknown, redact: Redact, indent?: number): string {
  const replace = (_key: string, field: unknown) => (typeof field === "string" ? redact(field) : (field ?? null));
  return JSON.stringify(value, replace, indent);
}

function quoteCsv(cell: string): string {
  return /[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
