import type { HeadlessOutcome } from "../../src/agents/agent.ts";
import { clipAtWord, oneLine, plural } from "../../src/base/text.ts";
import type { Redact } from "../../src/redact/redactor.ts";

const HEADLINE_LENGTH = 160;
/** A line such as "## Summary" or "**Daily report:**" only announces the next. */
const LABEL =
  /^(?:#+ [^\p{L}]*\S+|[^\p{L}]*(?:\p{L}+ ){0,2}(?:summary|overview|report|digest|results?|findings|tl;dr)(?: of \p{L}+)?[\s:*_]*)$/iu;

/** Such as "Three issues need you (1 call denied)." */
export function headline({ reply = "", denied }: HeadlessOutcome, redact: Redact): string {
  const line = firstLine(reply, redact) || "It gave no reply";
  if (denied > 0) return `${line.replace(/[.:]$/, "")} (${plural(denied, "call")} denied).`;
  return line.replace(/[\p{L}\p{N}]$/u, "$&.");
}

export function firstLine(text: string, redact: Redact): string {
  const lines = redact(text)
    .split("\n")
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith("```"));
  const line = lines.find((one) => one.length > HEADLINE_LENGTH || !LABEL.test(one.trim())) ?? lines[0] ?? "";
  return clipAtWord(oneLine(line).replace(/^(?:#+|[-*]) /, ""), HEADLINE_LENGTH);
}

/** Joins the parts that there are, with a full stop between each two. */
export function sentences(...parts: (string | false | undefined)[]): string {
  const said = parts.filter(Boolean) as string[];
  return said.map((part, at) => (at === said.length - 1 || /[.?!…]$/.test(part) ? part : `${part}.`)).join(" ");
}
