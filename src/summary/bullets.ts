// Briefs that come from outside: a model's, or the caller's.
import { UsageError } from "../base/errors.ts";
import { parseObject } from "../base/json.ts";
import { oneLine } from "../base/text.ts";
import type { Redact } from "../redact/redactor.ts";
import { inertLine } from "../vault/inert.ts";

export const MAX_BULLETS = 5;
const MARKER = /^\s*(?:[-*+•–]|\d+[.)])\s+/;
/** An agent that pipes its brief in may wrap it as code. */
const FENCED = /^```\w*\r?\n(.*)\n```$/s;
const JSON_OPENING = /^\s*(?:\{\s*["}]|\[\s*")/;
/** A string, which is kept, or a comment. */
const JSON_COMMENT = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|(?:\/\/|#).*|\/\*[\s\S]*?(?:\*\/|$)/g;

export function cleanBullets(bullets: readonly string[], redact: Redact): string[] {
  return bullets.map((bullet) => inertLine(oneLine(redact(bullet)).replace(MARKER, ""))).filter(Boolean);
}

/** Reads a Markdown list, one bullet to a line, or `{ "bullets": [...] }`. */
export function parseCallerBullets(text: string, redact: Redact): string[] {
  const content = FENCED.exec(text.trim())?.[1] ?? text;
  const json = content.replace(JSON_COMMENT, "$1").trim();
  // Redacted whole, because a private key spans lines.
  const given = JSON_OPENING.test(json) ? bulletsInJson(json) : splitList(redact(content));
  const bullets = cleanBullets(given, redact);
  if (bullets.length === 0 || bullets.length > MAX_BULLETS) {
    throw new UsageError(`The brief has ${bullets.length} bullets. Give 1 to ${MAX_BULLETS}, one to a line.`);
  }
  return bullets;
}

function bulletsInJson(text: string): string[] {
  const { bullets } = parseObject(text) ?? {};
  if (Array.isArray(bullets) && bullets.every((bullet) => typeof bullet === "string")) return bullets;
  throw new UsageError('The brief looks like JSON, but is not a valid { "bullets": ["...", "..."] }.');
}

function splitList(text: string): string[] {
  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() !== "" && !/^#+ /.test(line));
  if (!lines.some((line) => MARKER.test(line))) return lines;
  const bullets: string[] = [];
  for (const line of lines) bullets.push(MARKER.test(line) ? line : `${bullets.pop() ?? ""} ${line}`);
  return bullets;
}
