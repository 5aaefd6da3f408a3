// The cells of a Markdown table's column whose heading tells of a secret, as in a list of test accounts.
import { looksFrom } from "../evidence/look.ts";
import { secretAt } from "../evidence/value.ts";
import type { NameRule, Span } from "../rule.ts";
import { lineBefore, matchEnd } from "../text.ts";

/** The rest of the heading's cell and row, and the row of dashes below it. */
const REST_OF_HEAD = /[*` ]{0,40}\|[^\n]{0,400}\n[ >]{0,8}\|[ :]{0,2}--/y;
const ROW_START = /[^\n]{0,2000}\n[ >]{0,8}\|/y;
const DASHES = /[ :]{0,2}--/y;
const CELL = /[^|\n]{0,400}\|/y;
const PADDING = /[ *]{0,40}/y;
const ONE_WORD = /[^\s|]{1,400} *\|/y;

export const tableColumn: NameRule = {
  name: "table-column",
  atName(text, name) {
    const headEnd = matchEnd(REST_OF_HEAD, text, name.end);
    if (headEnd === undefined) return [];
    const column = lineBefore(text, name.start).split("|").length - 2;
    if (column < 0) return [];
    const looks = name.meaning === "password" ? looksFrom("numbered") : (["random"] as const);

    const spans: Span[] = [];
    for (let row = matchEnd(ROW_START, text, headEnd); row; row = matchEnd(ROW_START, text, row)) {
      // The next table can begin without a blank line.
      if (matchEnd(DASHES, text, row)) break;
      const start = startOfCell(text, row, column);
      if (start && matchEnd(ONE_WORD, text, start)) spans.push(...secretAt(text, start, looks));
    }
    return spans;
  },
};

function startOfCell(text: string, rowStart: number, column: number): number | undefined {
  let start: number | undefined = rowStart;
  for (let skipped = 0; start && skipped < column; skipped++) start = matchEnd(CELL, text, start);
  return start && matchEnd(PADDING, text, start);
}
