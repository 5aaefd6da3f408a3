// Codex stores messages with marks that its own screens hide or render. This gives what people typed and read.
import { asArray, asObject, parseObject } from "../../base/json.ts";
import { removeBetween, tagText, textsOf } from "../../sessions/content.ts";
import { describeAnswers, describeAnswersTo } from "../../sessions/dialogue.ts";
import type { Prompt } from "../../sessions/session.ts";
import { words } from "../arguments.ts";
import { classifyUserText } from "../claude-user-text.ts";

const INJECTED_TAGS = `environment_context user_instructions turn_aborted skill subagent_notification codex_internal_context
  codex_delegation goal_context hook_prompt heartbeat user_action recommended_plugins agent_message_board_notification`;
/** A sentence about one of these, as in "<skill> tags break my parser", is the user's. */
const INJECTED = new RegExp(
  `^\\s*(?:<(?:${words(INJECTED_TAGS).join("|")})(?:\\s|>(?! [a-z]))|# AGENTS\\.md instructions(?: for |\\s*\\n|$))`,
);
/** The client's headings end in a colon, which tells them from the title of something that the user wrote. */
const CONTEXT_HEADING = /^\s*# (?:.*:[ \t]*\r?\n|[\s\S]*\n## My request for Codex:)/;
/** Editors and the desktop app put open tabs, selections and attachments above it. */
const REQUEST_HEADING = /^## My request(?: for Codex)?:[ \t]*\r?\n?/m;
const DIRECTIVE =
  /:{1,3}(?:codex|git|code|inbox|automation|archive|created)(?:-[a-z]+){0,3}\{((?:[^{}"\n]|"(?:[^"\\\n]|\\.){0,4000}"){0,2000})\}/g;
const SHOWN_ATTRIBUTE = /\b(?:title|body|summary|path|file|url|branch)="((?:[^"\\]|\\.)*)"/g;
const IMPORTED_CALL = /\[external_agent_tool_call: ([^\]\n]{1,100})\]\n(?:\w+: )?(.*)/g;

/** Undefined for a message that the client wrote itself. */
export function readPrompt(stored: string): Pick<Prompt, "text" | "isAnswer"> | undefined {
  if (INJECTED.test(stored)) return undefined;
  const replies =
    stored.startsWith("<send_user_message_question_reply>") && tagText(stored, "send_user_message_question_reply");
  const answers = asArray(replies && parseObject(`{"answers":${replies}}`)?.answers).map(asObject);
  const pairs = answers.map(({ question, answer }): [string, string] => [String(question), String(answer ?? "")]);
  if (pairs.length > 0) return { text: describeAnswers(pairs), isAnswer: true };
  const spoken = stored.startsWith("<realtime_delegation>") && tagText(stored, "input");
  const heading = CONTEXT_HEADING.test(stored) ? REQUEST_HEADING.exec(stored) : null;
  return { text: spoken || (heading ? stored.slice(heading.index + heading[0].length) : stored) };
}

export function readReply(stored: string): string {
  let text = removeBetween(stored, "<oai-mem-citation>", "</oai-mem-citation>");
  text = removeBetween(text, "\ue200", "\ue201");
  if (text.includes("proposed_plan>")) text = text.replace(/^<\/?proposed_plan>\n?/gm, "");
  if (!/[a-z]\{/.test(text)) return text;
  // A directive inside code is an example of one.
  const parts = text.split(/(```.*?```|`[^`\n]*`)/s);
  return parts.map((part, index) => (index % 2 === 1 ? part : part.replace(DIRECTIVE, renderDirective))).join("");
}

function renderDirective(directive: string, attributes: string): string {
  const shown = [...attributes.matchAll(SHOWN_ATTRIBUTE)]
    .map(([, value = ""]) => value.replace(/\\(.)/g, "$1"))
    .join(": ");
  return shown && !directive.startsWith("::") ? ` (${shown})` : shown;
}

/** `/import` copies all that Claude Code filed under the user's name, with its wrappers. */
export function readImportedPrompt(stored: string): Pick<Prompt, "text"> | undefined {
  const said = classifyUserText(stored, {});
  return said.kind === "typed" ? { text: said.text } : undefined;
}

/** `/import` copies another agent's session, with its tool calls and their results as the agent's own words. */
export function readImportedReply(stored: string): { text: string; calls: { name: string; detail: string }[] } {
  const calls = [...stored.matchAll(IMPORTED_CALL)].map(([, name = "", detail = ""]) => ({ name, detail }));
  let text = removeBetween(stored, "[external_agent_tool_call", "[/external_agent_tool_call]");
  text = removeBetween(text, "[external_agent_tool_result", "[/external_agent_tool_result]");
  return { text: text.replace("<EXTERNAL SESSION IMPORTED>", ""), calls };
}

/** The answers in the output of a blocking question. A typed one follows the choice "None of the above". */
export function readAnswers(questions: unknown, output: unknown): string {
  const given = asObject(parseObject(textsOf(output)[0] ?? "")?.answers);
  return describeAnswersTo(questions, (index) => {
    const { id } = asObject(asArray(questions)[index]);
    const parts = asArray(asObject(given[String(id)]).answers).map(String);
    const said = parts.filter((part) => parts.length === 1 || part !== "None of the above");
    return said.map((part) => part.replace(/^user_note: /, "")).join("\n\n");
  });
}
