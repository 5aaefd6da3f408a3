import { EXIT } from "../base/errors.ts";
import { formatTable } from "../base/table.ts";
import { oneLine, stripControls } from "../base/text.ts";
import type { Check } from "../job.ts";
import { paint, printStyled } from "./terminal.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

/** A line for each check, with its fix beneath. */
export function printChecks(checks: Check[]): void {
  const rows = checks.map(({ name, status, message, fix }) => [
    paint(COLOURS[status], status.padEnd(4)),
    oneLine(name),
    stripControls(fix && status !== "ok" ? `${message}\nFix: ${fix}` : message),
  ]);
  printStyled(formatTable(rows, { wrap: true }).join("\n"));
}

export function exitCodeOf(checks: Check[]): number {
  return checks.some(({ status }) => status === "fail") ? EXIT.failed : EXIT.ok;
}
