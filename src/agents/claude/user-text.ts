// Claude Code files much under the user's name that nobody typed.
import { asObject, type JsonObject } from "../../base/json.ts";
import { hasImage, IMAGE_PROMPT, isBlank, tagText, textsOf } from "../../sessions/content.ts";

export type UserText =
  | { kind: "typed"; text: string }
  | { kind: "skill"; folder: string; text: string }
  | { kind: "worker-report"; id: string | undefined; failed: boolean }
  | { kind: "interruption" | "shell-output" | "injected" };

const SKILL_OPENING = /^Base directory for this skill: (.+)\s*/;
const BUILT_IN_COMMAND = /^<(?:command-name|local-command-\w+)>/;
const CONTEXT_OPENING = /^\s*<(system-reminder|ide_opened_file|ide_selection|user-prompt-submit-hook)>/;

/** `marks` is the row, or the attachment of a queued prompt. */
export function classifyUserText(content: unknown, marks: JsonObject): UserText {
  const origin = asObject(marks.origin).kind;
  const texts = textsOf(content).map(withoutContext);
  const text = texts.filter((part) => !isBlank(part)).join("\n\n");

  if (marks.isMeta === true || marks.isCompactSummary === true) {
    const [opening, folder] = SKILL_OPENING.exec(text) ?? [];
    return opening && folder ? { kind: "skill", folder, text: text.slice(opening.length) } : { kind: "injected" };
  }
  if (origin !== "human") {
    if (origin === "task-notification" || text.startsWith("<task-notification>")) {
      const failed = /^(failed|killed|error)/.test(tagText(text, "status") ?? "");
      return { kind: "worker-report", id: tagText(text, "task-id"), failed };
    }
    if (text.startsWith("[Request interrupted by user")) return { kind: "interruption" };
    if (/^<bash-std(out|err)>/.test(text)) return { kind: "shell-output" };
    if (BUILT_IN_COMMAND.test(text)) return { kind: "injected" };
  }
  if (text === "") return hasImage(content) ? { kind: "typed", text: IMAGE_PROMPT } : { kind: "injected" };
  return { kind: "typed", text: asTyped(text) };
}

/** Drops context that the client puts before a prompt, or in a block of its own. */
function withoutContext(text: string): string {
  let rest = text;
  for (let tag = CONTEXT_OPENING.exec(rest)?.[1]; tag; tag = CONTEXT_OPENING.exec(rest)?.[1]) {
    const close = rest.indexOf(`</${tag}>`);
    if (close < 0) break;
    rest = rest.slice(close + tag.length + 3).trimStart();
  }
  return rest;
}

function asTyped(text: string): string {
  const command = text.startsWith("<command-message>") && tagText(text, "command-name");
  if (command) {
    // The arguments may quote the closing tag, so they run to the last one.
    const args = /<command-args>(.*)<\/command-args>/s.exec(text)?.[1];
    return args ? `${command} ${args}` : command;
  }
  const shell = /^<bash-input>(.*)<\/bash-input>\s*$/s.exec(text)?.[1];
  return shell === undefined ? text : `!${shell}`;
}
