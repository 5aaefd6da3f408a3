// Redacts Markdown that is already in a note, where escapes can stand in the middle of a secret.

import { unescape as unescapeUrl } from "node:querystring";
import { REDACTED, type Span } from "../../redact/redactor.ts";
import { type Fence, fenceAfter } from "../page/pieces.ts";
import type { Finders, FindSecrets } from "./finders.ts";

const IN_PROSE = /\\[!-/:-@[-`{-~]|&#\d{2,3};|\u200b/g;
const IN_CODE = /\u200b/g;
/** The user's highlight can start or end inside a secret. */
const WITH_HIGHLIGHTS = new RegExp(`${IN_PROSE.source}|==`, "g");
/** A link's destination has each ASCII sign and each kind of space percent-encoded. */
const WITH_LINKS = new RegExp(
  `${IN_PROSE.source}|%[0-7][\\dA-F]|%(?:[CD]|E[\\dA-F]%[89AB])[\\dA-F]%[89AB][\\dA-F]`,
  "gi",
);

/** Characters of the note that the reader does not see. They stand before the reader's character `at`. */
interface Hidden {
  at: number;
  length: number;
  /** The mark of a quotation, which stays when a secret starts right after it. */
  isMargin?: boolean;
}

/** The text as it was said. */
export function asSaid(markdown: string, inProse = IN_PROSE): { said: string; hidden: Hidden[]; code: Span[] } {
  const hidden: Hidden[] = [];
  const code: Span[] = [];
  let said = "";
  let fence: Fence | undefined;
  for (const whole of markdown.split(/(?<=\n)/)) {
    const line = whole.replace(/^> /, "");
    if (line !== whole) hidden.push({ at: said.length, length: 2, isMargin: true });
    const start = said.length;
    let removed = 0;
    said += line.replace(fence ? IN_CODE : inProse, (marks: string, index: number) => {
      const shown = shownBy(marks);
      hidden.push({ at: start + index - removed, length: marks.length - shown.length });
      removed += marks.length - shown.length;
      return shown;
    });
    if (fence) code.push([start, said.length]);
    fence = fenceAfter(fence, line.trimEnd());
  }
  return { said, hidden, code };
}

function shownBy(marks: string): string {
  if (marks.startsWith("%")) return unescapeUrl(marks);
  if (marks.startsWith("&")) return String.fromCharCode(Number(marks.slice(2, -1)));
  return marks.startsWith("\\") ? marks.slice(1) : "";
}

/** Changes nothing but the secrets. A backslash may be an escape or part of one, as in a Windows path. */
export function scrubMarkdown(markdown: string, { findSecrets, findWords }: Finders): string {
  let scrubbed = scrubAs(markdown, IN_PROSE, findSecrets);
  if (scrubbed.includes("\\")) scrubbed = scrubAs(scrubbed, IN_CODE, findWords);
  if (scrubbed.includes("%")) scrubbed = scrubAs(scrubbed, WITH_LINKS, findWords);
  return scrubbed.includes("==") ? scrubAs(scrubbed, WITH_HIGHLIGHTS, findWords) : scrubbed;
}

function scrubAs(markdown: string, inProse: RegExp, findSecrets: FindSecrets): string {
  const { said, hidden, code } = asSaid(markdown, inProse);
  let next = 0;
  let shift = 0;
  const locate = (index: number, isStart: boolean) => {
    for (let gap = hidden[next]; gap && (gap.at < index || (gap.at === index && isStart && gap.isMargin)); ) {
      shift += gap.length;
      gap = hidden[++next];
    }
    return index + shift;
  };
  const pieces: string[] = [];
  let done = 0;
  let codeLine = 0;
  for (const [start, end] of findSecrets(said)) {
    const from = locate(start, true);
    pieces.push(markdown.slice(done, from));
    done = locate(end, false);
    while ((code[codeLine]?.[1] ?? Infinity) <= start) codeLine++;
    // In prose the brackets could form a link with what stands beside them.
    const apart = (code[codeLine]?.[0] ?? Infinity) <= start ? "" : "\u200b";
    const follows = /[[!\]]/.test(markdown[from - 1] ?? "") || (pieces.length > 1 && pieces.at(-1) === "");
    pieces.push((follows ? apart : "") + REDACTED + (/[([]/.test(markdown[done] ?? "") ? apart : ""));
    // Half of a highlight stays, or the other half would run on.
    if (inProse === WITH_HIGHLIGHTS && markdown.slice(from, done).split("==").length % 2 === 0) pieces.push("==");
  }
  return pieces.join("") + markdown.slice(done);
}
