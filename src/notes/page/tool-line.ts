import { withoutHeredocs } from "../../base/shell.ts";
import { clip, escapeRegExp, oneLine } from "../../base/text.ts";
import type { Redact } from "../../redact/redactor.ts";
import { projectOf } from "../../sessions/project.ts";
import type { SessionFacts } from "../../sessions/session.ts";
import { codeSpan, literalText } from "../../vault/inert.ts";
import type { CallEntry } from "../feed.ts";

const MAX_DETAIL_CHARS = 120;
/** A to-do list is said nowhere else. */
const MAX_TODO_CHARS = 1500;

const MESSAGE_IN_HEREDOC = /"\$\(cat <<-? *['"]?(\w+)['"]?\n.*?\n\s*\1\s*\)"/s;
/** After these, the next line goes on with the same command. */
const UNFINISHED_LINE = /(?:[&|;,:({[]| ["']|\b(?:do|then|else))$/;

export type RenderContext = ReturnType<typeof renderContextOf>;

export function renderContextOf(facts: SessionFacts, redact: Redact) {
  const [cwd, root] = [facts.cwd, projectOf(facts)?.root].map((folder) => folder && redact(folder));
  return { redact, cwd, fromRoot: createPathShortener(root) };
}

/** Undefined for a call that says nothing, unless it has an outcome to tell. */
export function renderToolLine(
  call: CallEntry,
  { redact, fromRoot }: RenderContext,
  marks = call.marks,
): string | undefined {
  let detail = fromRoot(redact(call.detail));
  if (call.toolKind === "shell") detail = asOneCommand(detail);
  detail = clip(oneLine(detail), call.todo ? MAX_TODO_CHARS : MAX_DETAIL_CHARS);
  if (detail === "" && call.toolKind !== "mcp" && !marks) return undefined;
  const line = `[→ ${literalText(clip(redact(call.name), MAX_DETAIL_CHARS))}${detail && `: ${show(detail)}`}]`;
  return line + renderMarks(marks);
}

export const renderMarks = (marks: string[] = []) => marks.map((mark) => ` (${mark})`).join("");

/** Names the project's files from its top. */
function createPathShortener(root: string | undefined): (text: string) => string {
  if (!root || root === "/") return (text) => text;
  const quoted = escapeRegExp(root);
  const entering = new RegExp(`^cd (["']?)${quoted}/?\\1 *(?:&&|;|\\n)\\s*`);
  const mention = new RegExp(`(?<![\\w./~-])${quoted}(?:/(?=[^\\s"'])|(/?)(?![\\w.-]))`, "g");
  const shorten = (_: string, end?: string) => (end === undefined ? "" : ".");
  return (text) => (text.includes(root) ? text.replace(entering, "").replace(mention, shorten) : text);
}

/** A commit's message is the one here-document that tells what the command did. */
function asOneCommand(command: string): string {
  if (!command.includes("\n")) return command;
  const isCommit = /\bcommit\b/.test(command.slice(0, 300));
  const told = isCommit ? command.replace(MESSAGE_IN_HEREDOC, (whole) => `"${whole.split("\n", 2)[1]}"`) : command;
  const lines = withoutHeredocs(told).replaceAll("\\\n", " ").split("\n", MAX_DETAIL_CHARS);
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line, index, all) => (index === all.length - 1 || UNFINISHED_LINE.test(line) ? line : `${line};`))
    .join(" ");
}

/** Text that would need many escapes reads better as code, in the note's source too. */
function show(detail: string): string {
  const escaped = literalText(detail);
  return escaped.length - detail.length > 1 || detail.includes("\\") ? codeSpan(detail) : escaped;
}
