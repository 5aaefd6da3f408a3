// Follows a message's block structure just far enough to tell code from text. Text is escaped, which is safe however it
// is parsed. Code is not, so wherever parsers could disagree about it, the message is rewritten until they cannot.
import { type CodeBlock, renderCodeBlock } from "./code.ts";
import { CODE_INDENT, type Container, continueContainers, openContainer, RULE } from "./containers.ts";
import { HAZARD } from "./hazard.ts";
import { joinUnderlined, readHeading } from "./headings.ts";
import { Line } from "./line.ts";
import { escapeBlockMarker, NOTE_HEADING, startsLikeBlock } from "./line-start.ts";
import { definitionsLength } from "./links.ts";
import { isTableStart, type Paragraph, type Piece, type TextLine, textOf } from "./paragraph.ts";

/** Parsers give up on deep nesting, each at a depth of its own. */
const MAX_DEPTH = 8;
/** Most lines start with none of these, and so need no closer look. */
const BLOCK_MARK = /^[-+*_=>#`~|:\d]/;
const OPENING_FENCE = /^(?:```+(?!`)(?=[^`]*$)|~~~+)/;
const CLOSING_FENCE = /^(`+|~+)[ \t]*$/;
const HEADING = /^#{1,6}(?:[ \t]|$)/;
const UNDERLINE = /^(?:-+|=+)[ \t]*$/;
const DELIMITER_ROW = /^(?!-[ \t])(?=[^-]*-)[-|:][-|: \t]+$/;

type Block = Paragraph | { kind: "table" } | { kind: "fenced"; code: CodeBlock } | { kind: "indented"; lines: Line[] };

/** An indented first line would join a list that the text before this message left open. */
function withoutFirstIndent(message: string): string {
  const start = message.lastIndexOf("\n", message.search(/[^ \t\n]/)) + 1;
  return message.slice(0, start) + message.slice(start).replace(/^ {1,3}(?=[^ \t\n])/, "");
}

export class BlockReader {
  readonly #output: Piece[] = [];
  #containers: Container[] = [];
  #block: Block | undefined;
  #hasContent = false;
  #previous = "";
  #current = "";

  read(lines: string): Piece[] {
    for (const text of withoutFirstIndent(lines).split("\n")) this.#add(new Line(text));
    this.#endBlock();
    return this.#output;
  }

  #add(line: Line): void {
    this.#previous = this.#current;
    this.#current = line.text;
    const depth = continueContainers(line, this.#containers);
    const staysInside = depth === this.#containers.length;
    if (!(staysInside && this.#continueCode(line)) && !this.#continueParagraph(line, staysInside))
      this.#start(line, depth);
  }

  #continueCode(line: Line): boolean {
    const block = this.#block;
    if (block?.kind === "indented" && (line.isBlank || line.indent >= CODE_INDENT)) block.lines.push(line);
    else if (block?.kind !== "fenced") return false;
    else if (line.indent < CODE_INDENT && CLOSING_FENCE.exec(line.content)?.[1]?.startsWith(block.code.marker))
      this.#endBlock();
    else block.code.lines.push(line);
    return true;
  }

  /** Handles the lines that turn the text above them into a table or a heading. */
  #continueParagraph(line: Line, staysInside: boolean): boolean {
    const lines =
      this.#block?.kind === "paragraph" && staysInside && line.indent < CODE_INDENT ? this.#block.lines : undefined;
    const header = lines?.at(-1);
    if (!lines || !header) return false;
    const { content } = line;
    const isIndented = header.prefix.length - line.prefix.length >= CODE_INDENT - 1;
    const resemblesTable = header.text.includes("|") && DELIMITER_ROW.test(content);
    if (resemblesTable && !isIndented && !startsLikeBlock(header.text) && isTableStart(header, content)) {
      lines.pop();
      this.#endBlock();
      line.advance(line.indent);
      this.#output.push({ kind: "row", prefix: header.prefix, text: header.text }, line.toString());
      this.#block = { kind: "table" };
    } else if (UNDERLINE.test(content)) this.#underline(lines, line);
    else return false;
    return true;
  }

  #underline(lines: TextLine[], line: Line): void {
    const text = textOf(lines);
    if (NOTE_HEADING.test(text) || definitionsLength(text) === text.length) {
      // Neither may become a heading. With a blank line before it, the underline is a rule or plain text.
      this.#endBlock();
      this.#output.push(line.prefix.trimEnd());
      this.#start(line, this.#containers.length);
    } else {
      this.#block = undefined;
      this.#output.push(joinUnderlined(lines, line.content));
      this.#current = text;
    }
  }

  #start(line: Line, depth: number): void {
    const wasInside = depth === this.#containers.length;
    const opened = BLOCK_MARK.test(line.content) ? this.#openContainers(line, depth) : [];
    if (line.content.startsWith("#") && NOTE_HEADING.test(line.content)) this.#escapeFirstMark(line);

    const { indent, content, isBlank } = line;
    const startsBlock =
      indent < CODE_INDENT &&
      BLOCK_MARK.test(content) &&
      (OPENING_FENCE.test(content) || HEADING.test(content) || RULE.test(content));
    const isText = opened.length === 0 && !isBlank && !startsBlock;
    if (isText && this.#block?.kind === "paragraph") {
      line.advance(indent);
      const text = wasInside ? content : escapeBlockMarker(content);
      this.#block.lines.push({ prefix: line.prefix, text, isLazy: !wasInside });
    } else if (isText && wasInside && indent < CODE_INDENT && this.#block?.kind === "table") {
      line.advance(indent);
      this.#output.push({ kind: "row", prefix: line.prefix, text: content });
    } else {
      this.#endBlock();
      if (!wasInside || opened.length > 0) this.#containers = [...this.#containers.slice(0, depth), ...opened];
      this.#startBlock(line, opened.length > 0);
    }
  }

  #openContainers(line: Line, depth: number): Container[] {
    // Some parsers would take any line above that has a bar in it, even a heading or a list's, for a table's header.
    if (this.#previous.includes("|") && DELIMITER_ROW.test(line.content)) this.#escapeFirstMark(line);
    const inParagraph = depth === this.#containers.length && this.#block?.kind === "paragraph";
    const opened: Container[] = [];
    while (!line.isBlank) {
      if (depth + opened.length >= MAX_DEPTH && startsLikeBlock(line.content)) this.#escapeFirstMark(line);
      const container = openContainer(line, inParagraph && opened.length === 0);
      if (!container) break;
      opened.push(container);
    }
    return opened;
  }

  /** Makes the line text, unless it is indented code. */
  #escapeFirstMark(line: Line): void {
    if (line.indent < CODE_INDENT || this.#block?.kind === "paragraph")
      line.setText(line.text.replace(/[^\s\d]/, "\\$&"));
  }

  #startBlock(line: Line, opensContainer: boolean): void {
    const { indent, content } = line;
    if (line.isBlank) {
      this.#output.push(line.toString());
      this.#hasContent ||= opensContainer;
      return;
    }
    if (indent >= CODE_INDENT) {
      this.#block = { kind: "indented", lines: [line] };
      return;
    }
    this.#hasContent = true;
    line.advance(indent);
    const marker = OPENING_FENCE.exec(content)?.[0];
    if (marker) {
      const closingPrefix = this.#containerPrefix() + " ".repeat(indent);
      const code = { marker, info: content.slice(marker.length), openingPrefix: line.prefix, closingPrefix, lines: [] };
      this.#block = { kind: "fenced", code };
    } else if (HEADING.test(content)) this.#output.push(readHeading(line.prefix, content));
    else if (RULE.test(content)) this.#output.push(line.toString());
    else this.#block = { kind: "paragraph", lines: [{ prefix: line.prefix, text: content, opensContainer }] };
  }

  #endBlock(): void {
    const block = this.#block;
    this.#block = undefined;
    if (block?.kind === "paragraph" && block.lines.length > 0) this.#output.push(block);
    else if (block?.kind === "fenced") this.#output.push(renderCodeBlock(block.code));
    else if (block?.kind === "indented") this.#writeIndentedCode(block.lines);
  }

  /** Whether indentation makes code depends on what came before, so code that must not be read as text is fenced. */
  #writeIndentedCode(lines: Line[]): void {
    const blanks = lines.splice(lines.findLastIndex((line) => !line.isBlank) + 1);
    const mustFence = !this.#hasContent || lines.some(({ text }) => HAZARD.test(text));
    const closingPrefix = this.#containerPrefix();
    const openingPrefix = lines[0]?.prefix.replace(/>$/, "> ") ?? "";
    for (const line of lines) line.advance(CODE_INDENT);
    if (mustFence) {
      const code = lines.map(({ text }) => ({ prefix: closingPrefix, text }));
      this.#output.push(renderCodeBlock({ marker: "```", info: "", openingPrefix, closingPrefix, lines: code }));
    } else this.#output.push(lines.join("\n"));
    if (blanks.length > 0) this.#output.push(blanks.join("\n"));
    this.#hasContent = true;
  }

  #containerPrefix(): string {
    return this.#containers.map(({ prefix }) => prefix).join("");
  }
}
