// Escapes the blocks that hold text: paragraphs, headings and the rows of tables.
// A message is read into pieces before any is written, because a link's definition or the highest heading may come last.
import { HAZARD } from "./hazard.ts";
import { escapeInline } from "./inline.ts";
import { escapeBlockMarker, escapeLineStart } from "./line-start.ts";
import { JOINED_LINE, type Links } from "./links.ts";

/** Whole lines. A string is ready to be written; the others hold text that has yet to be escaped. */
export type Piece = string | Paragraph | Heading | TableRow;

export interface Paragraph {
  kind: "paragraph";
  lines: TextLine[];
}

export interface Heading {
  kind: "heading";
  prefix: string;
  level: number;
  /** All that follows the opening hashes. */
  text: string;
}

interface TableRow {
  kind: "row";
  prefix: string;
  text: string;
}

export interface TextLine {
  prefix: string;
  text: string;
  /** It carries the marker of a quote or list item that starts on it. */
  opensContainer?: boolean;
  /** It continues a paragraph without repeating the markers or indentation of the paragraph's containers. */
  isLazy?: boolean;
}

const CELL_BORDER = /(?<!\\)\|/;

export function renderPiece(piece: Piece, links: Links): string {
  if (typeof piece === "string") return piece;
  if (piece.kind === "paragraph") return renderParagraph(piece.lines, links);
  if (piece.kind === "row") return piece.prefix + renderTableRow(piece.text, links);
  const text = links.rewrite(piece.text);
  return piece.prefix + "#".repeat(piece.level) + (HAZARD.test(text) ? escapeInline(text) : text);
}

export const textOf = (lines: readonly TextLine[]) => lines.map(({ text }) => text).join("\n");

function renderParagraph(typed: readonly TextLine[], links: Links): string {
  const lines = typed.some(({ text }) => links.mayBeIn(text)) ? rewriteLinks(typed, links) : typed;
  let source = "";
  for (const { prefix, text } of lines) source += `${source && "\n"}${prefix}${text}`;
  // A link definition's label can run past the end of what we take for its paragraph.
  if (!HAZARD.test(source) && !lines[0]?.text.startsWith("[")) return source;
  const keepsMath = hasClosedMathBlocks(lines);
  return lines
    .map(({ prefix, text }) => {
      if (keepsMath && text === "$$") return prefix + text;
      return prefix + escapeLineStart(escapeInline(text), { inListItem: /[^ >]/.test(prefix) });
    })
    .join("\n");
}

function rewriteLinks(lines: readonly TextLine[], links: Links): TextLine[] {
  const source = textOf(lines);
  // A link may span lines, but joining them could make a table's header of one that has a bar.
  const texts = source.includes("|") ? lines.map(({ text }) => links.rewrite(text)) : links.rewrite(source).split("\n");
  let next = 0;
  return texts.map((text) => {
    const line = lines[next] as TextLine;
    const parts = text.split(JOINED_LINE);
    next += parts.length;
    return text === line.text ? line : { ...line, text: escapeBlockMarker(parts.join("")) };
  });
}

/** Cells are split before code spans and links are found, so neither can cross a border. */
function renderTableRow(typed: string, links: Links): string {
  const inEachCell = (row: string, change: (cell: string) => string) => row.split(CELL_BORDER).map(change).join("|");
  const text = links.mayBeIn(typed) ? escapeBlockMarker(inEachCell(typed, (cell) => links.rewrite(cell))) : typed;
  return HAZARD.test(text) ? escapeLineStart(inEachCell(text, escapeInline)) : text;
}

export function isTableStart(header: TextLine, delimiterRow: string): boolean {
  const delimiters = cellsOf(delimiterRow);
  if (header.opensContainer || header.isLazy || delimiters.length !== cellsOf(header.text).length) return false;
  return delimiters.every((cell) => /^:?-+:?$/.test(cell.trim()));
}

function cellsOf(row: string): string[] {
  const cells = row.trim().split(CELL_BORDER);
  return cells.slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined);
}

function hasClosedMathBlocks(lines: readonly TextLine[]): boolean {
  const marks = lines.filter(({ text }) => text.includes("$$"));
  return marks.length % 2 === 0 && marks.every(({ text }) => text === "$$") && !lines.some(({ isLazy }) => isLazy);
}
