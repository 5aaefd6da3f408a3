// CommonMark's quotes and list items, which decide where a fence starts and ends.
import type { Line } from "./line.ts";

export const CODE_INDENT = 4;
export const RULE = /^(?=([-*_])[ \t]*\1[ \t]*\1)(?:[- \t]+|[* \t]+|[_ \t]+)$/;

const QUOTE = "> ";
const LIST_MARKER = /^(?:[-+*]|(\d{1,9})[.)])(?=[ \t]|$)/;

export interface Container {
  /** What a line starts with to stay inside: a quote's marker or an item's indentation. */
  prefix: string;
  /** An item that has no content yet, which a blank line ends. */
  isEmpty?: boolean;
}

/** Advances past the containers that the line stays in, and says how many those are. */
export function continueContainers(line: Line, containers: readonly Container[]): number {
  let depth = 0;
  for (const container of containers) {
    if (container.prefix === QUOTE) {
      if (!enterQuote(line)) break;
    } else {
      if (line.isBlank ? container.isEmpty : line.indent < container.prefix.length) break;
      line.advance(container.prefix.length);
      container.isEmpty = false;
    }
    depth++;
  }
  return depth;
}

/** Advances past the marker of a container that starts here, if one does. */
export function openContainer(line: Line, interruptsParagraph: boolean): Container | undefined {
  if (enterQuote(line)) return { prefix: QUOTE };
  const { indent, content, prefix } = line;
  const [marker, number = "1"] = (indent < CODE_INDENT && LIST_MARKER.exec(content)) || [];
  if (!marker || RULE.test(content)) return undefined;
  const isEmpty = !/[^ \t]/.test(content.slice(marker.length));
  if (interruptsParagraph && (isEmpty || Number(number) !== 1)) return undefined;

  line.advance(indent + marker.length);
  const gap = isEmpty || line.indent > CODE_INDENT ? 1 : line.indent;
  const width = line.prefix.length - prefix.length + gap;
  line.advance(gap);
  return { prefix: " ".repeat(width), isEmpty };
}

function enterQuote(line: Line): boolean {
  if (line.indent >= CODE_INDENT || !line.content.startsWith(">")) return false;
  line.advance(line.indent + 1);
  if (line.indent > 0) line.advance(1);
  return true;
}
