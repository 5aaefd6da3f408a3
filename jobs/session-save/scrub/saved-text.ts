// Redacts Markdown that is already in a note, where escapes can stand in the middle of a secret.

import type { Span } from "../../../src/redact/redactor.ts";
import { REDACTED } from "../../../src/redact/redactor.ts";
import type { Fence } from "../note/fences.ts";
import { fenceAfter } from "../note/fences.ts";

export type FindSecrets = (text: string) => Span[];

const IN_PROSE = /\\[!-/:-@[-`{-~]|&#\d{2,3};|\u200b/g;
const IN_CODE = /\u200b/g;

/** Characters of the note that the reader does not see. They stand before the reader's character `at`. */
interface Hidden {
  at: number;
  length: number;
  /** The mark of a quotation, which stays when a secret starts right after it. */
  isMargin?: boolean;
}

/** The text as it was said. */
export function asSaid(markdown: string): { said: string; hidden: Hidden[]; code: Span[] } {
  const hidden: Hidden[] = [];
  const code: Span[] = [];
  let said = "";
  let fence: Fence | undefined;
  for (const whole of markdown.split(/(?<=\n)/)) {
    const line = whole.replace(/^> /, "");
    if (line !== whole) hidden.push({ at: said.length, length: 2, isMargin: true });
    const start = said.length;
    let removed = 0;
    said += line.replace(fence ? IN_CODE : IN_PROSE, (marks: string, index: number) => {
      const shown = marks.startsWith("&") ? String.fromCharCode(Number(marks.slice(2, -1))) : marks.slice(1);
      hidden.push({ at: start + index - removed, length: marks.length - shown.length });
      removed += marks.length - shown.length;
      return shown;
    });
    if (fence) code.push([start, said.length]);
    fence = fenceAfter(fence, line.trimEnd());
  }
  return { said, hidden, code };
}

/** Changes nothing but the secrets. */
export function scrubMarkdown(markdown: string, findSecrets: FindSecrets): string {
  const { said, hidden, code } = asSaid(markdown);
  let next = 0;
  let shift = 0;
  const locate = (index: number, isStart: boolean) => {
    for (let gap = hidden[next]; gap && (gap.at < index || (gap.at === index && isStart && gap.isMargin)); ) {
      shift += gap.length;
      gap = hidden[++next];
    }
    return index + shift;
  };
  let scrubbed = "";
  let done = 0;
  for (const [start, end] of findSecrets(said)) {
    scrubbed += markdown.slice(done, locate(start, true));
    done = locate(end, false);
    // In prose the brackets could form a link with what stands beside them.
    const apart = code.some(([from, to]) => from <= start && start < to) ? "" : "\u200b";
    scrubbed += (/[[!\]]/.test(scrubbed.at(-1) ?? "") ? apart : "") + REDACTED;
    if (/[([]/.test(markdown[done] ?? "")) scrubbed += apart;
  }
  return scrubbed + markdown.slice(done);
}
