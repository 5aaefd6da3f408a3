import { plural, stripControls } from "./text.ts";

export interface TableOptions {
  /** The last column goes on in further lines instead of being cut, for text that must be read whole. */
  wrap?: boolean;
  /** Default: the terminal's. Piped output is never cut. */
  width?: number;
  /** How many columns the caller has left out already. */
  leftOut?: number;
}

type Rows = readonly (readonly string[])[];

const GAP = "  ";
/** Columns are narrowed to this before any is left out. */
const MIN_WIDTH = 12;

export const terminalWidth = () => (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;

/** Whether no cell would be cut. A lesser column is shown only then, or a wider terminal would show less of the main ones. */
export const fitsTerminal = (rows: Rows) => !process.stdout.isTTY || totalOf(widthsOf(rows)) <= terminalWidth();

/** Left-aligned columns that fit the terminal. Cells must be single lines, except those that wrap. */
export function formatTable(rows: Rows, options: TableOptions = {}): string[] {
  const { wrap, width = terminalWidth() } = options;
  const natural = widthsOf(rows);
  const widths = fitColumns(natural, width, wrap);
  const lines = rows.flatMap((row) => {
    const cells = widths.map((columnWidth, at) => padTo(cutTo(row[at] ?? "", columnWidth), columnWidth));
    if (!wrap) return cells.join(GAP).trimEnd();
    const start = [...cells.slice(0, -1), ""].join(GAP);
    const last = row[widths.length - 1] ?? "";
    const indent = displayWidth(start);
    const pieces = displayWidth(last) > width - indent || last.includes("\n") ? wrapTo(last, width - indent) : [last];
    return pieces.map((piece, at) => ((at === 0 ? start : " ".repeat(indent)) + piece).trimEnd());
  });
  const leftOut = (options.leftOut ?? 0) + natural.length - widths.length;
  if (leftOut > 0) lines.push(cutTo(`${plural(leftOut, "more column")} in --json, or when piped.`, width));
  return lines;
}

/** Breaks a text that is wider than the terminal. */
export const wrapLine = (text: string) => formatTable([[text]], { wrap: true });

function widthsOf(rows: Rows): number[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, displayWidth(cell));
  return widths;
}

const totalOf = (widths: number[]) => widths.reduce((sum, one) => sum + one + GAP.length, -GAP.length);

/** Narrows the widest columns alike, and leaves out the last ones if that is not enough. */
function fitColumns(natural: number[], width: number, keepAll = false): number[] {
  const cappedAt = (cap: number) => natural.map((columnWidth) => Math.min(columnWidth, cap));
  const fits = (widths: number[]) => totalOf(widths) <= width;
  if (fits(natural)) return natural;
  for (let cap = width; cap >= MIN_WIDTH; cap--) if (fits(cappedAt(cap))) return cappedAt(cap);
  return keepAll || natural.length === 1 ? cappedAt(MIN_WIDTH) : fitColumns(natural.slice(0, -1), width);
}

function cutTo(cell: string, width: number): string {
  return displayWidth(cell) <= width ? cell : `${startOf(stripControls(cell), width - 1).trimEnd()}…`;
}

/** Breaks between words only, so that a path or a command in a message can still be copied. */
function wrapTo(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const lines: string[] = [];
    for (const word of line.split(" ")) {
      const joined = `${lines.at(-1)} ${word}`;
      if (lines.length > 0 && displayWidth(joined) <= width) lines[lines.length - 1] = joined;
      else lines.push(word);
    }
    return lines;
  });
}

function startOf(text: string, width: number): string {
  const characters = [...text.slice(0, 4 * width)];
  let room = width;
  const end = characters.findIndex((character) => {
    room -= displayWidth(character);
    return room < 0;
  });
  return characters.slice(0, end < 0 ? undefined : end).join("");
}

const padTo = (cell: string, width: number) => cell + " ".repeat(Math.max(0, width - displayWidth(cell)));

export function displayWidth(cell: string): number {
  if (/^[ -~·À-žΑ-ώЁ-џ–—‘’“”•…←→─-╿✓✗]*$/.test(cell)) return cell.length;
  // Loaded here, since that takes four times as long as starting Node.
  const { default: stringWidth }: typeof import("string-width") = require("string-width");
  return stringWidth(cell);
}
