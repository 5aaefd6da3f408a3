// Claude Code files much under the user's name that nobody typed. Codex's `/import` copies all of it, so both read it here.

import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import { anyOf } from "../base/patterns.ts";
import { hasImage, IMAGE_PROMPT, isBlank, tagText, textsOf, wrapperOf } from "../sessions/content.ts";
import { SENT_MARK } from "../sessions/event-log.ts";

type UserText =
  | { kind: "typed"; text: string; wrapper?: string; continues?: string }
  /** A command that may only concern the client, such as /model. It is a prompt if the agent answers it. */
  | { kind: "command"; text: string }
  | { kind: "skill"; folder: string; text: string }
  | { kind: "worker-report"; id: string | undefined; failed: boolean }
  | { kind: "injected" | "interruption" | "shell-output" | "notice" };

const SKILL_OPENING = /^Base directory for this skill: (.+)\s*/;
const CONTEXT_OPENING = /^\s*<(system-reminder|ide_[a-z_]+|[a-z-]+-hook)>/;
const CONTEXT_CLOSING = /<\/(system-reminder|ide_[a-z_]+|[a-z-]+-hook)>\s*$/;
/** What wakes the agent without anyone typing: other agents, timers and hooks. A sentence about one is no notice. */
const NOTICE = new RegExp(
  `^${anyOf(
    /<(?:(?:teammate|agent|cross-session|coordinator)-message|[a-z]+-notification|tick|fork-boilerplate)(?:\s|>(?! [a-z]))/,
    /(?:Another Claude session|A peer session|The coordinator) sent a message(?: while you were working)?[:.\n]/,
    /\w+ hook (?:feedback|blocking error)(?:[:\n]| from )/,
  )}`,
);
/** The desktop and web apps send these as they send what the user types, so the row's origin may say "human". */
const APP_EVENT = /^\s*<(ci-monitor-event|side-sessions-event|github-webhook-activity)(?:\s[^>]*)?>/;
/** A block of its own, which may share a row with what was typed. */
const CLIENT_BLOCK = /^(?:\[Request interrupted by user[\w ]*\]\s*$|<local-command-\w+>|\[Image(?:: | )source: )/;
const CLIENT_TEXT = new RegExp(
  `^${anyOf(
    CLIENT_BLOCK,
    /Caveat: The messages below were generated|This session is being continued from a previous conversation(?: t|\.)/,
    /Unknown (?:slash command|skill): \S+(?:\. Did you mean .*)?\s*$|Tool loaded\.$/,
  )}`,
);
const CHANNEL_OPENING = /^<channel source="[^>]*>/;
const PEER_OPENING = /^Another Claude session sent a message.*:\n/;
const NOTICE_ORIGIN = /peer|team|coordinator|continuation|cron|schedul|hook|observer|goal|loop/;
/** These take what the user wants done, also while the agent is at work. */
const PROMPT_COMMAND = /^\/(?:goal|plan|loop) (?!(?:clear|stop|off|open|reset|none|cancel)$)/;
const PASTE_TAG = /\n{0,2}<\/?pasted_content(?: id="[\w-]{1,40}")?>\n{0,2} ?/g;
/** Follows a plan that was approved with "clear context", in the session that carries it out. */
const PLAN_TRAILER =
  /\n\nIf (?:you need specific details from before exiting plan mode|this plan can be broken down into multiple independent tasks).*/g;

/** `marks` is the row, or the attachment of a queued prompt. */
export function classifyUserText(content: unknown, marks: JsonObject): UserText {
  const origin = asString(asObject(marks.origin).kind);
  const sent = origin === "peer" && sentIn(textsOf(content).join("\n\n"));
  if (sent) return { kind: "typed", text: sent };
  const texts = textsOf(content)
    .map(withoutContext)
    .filter((part) => !isBlank(part));
  const typedTexts = texts.filter((part) => !CLIENT_BLOCK.test(part));
  const text = (typedTexts.length > 0 ? typedTexts : texts).join("\n\n");
  // A person wrote it in a chat app, though the client marks it as its own.
  const relayed = CHANNEL_OPENING.test(text) && relayedIn(text);
  if (relayed) return { kind: "typed", text: relayed };
  if (marks.isMeta === true || marks.isCompactSummary === true) {
    const [opening, folder] = SKILL_OPENING.exec(text) ?? [];
    if (opening && folder) return { kind: "skill", folder, text: text.slice(opening.length) };
    return { kind: NOTICE.test(text) ? "notice" : "injected" };
  }
  if (marks.promptSource !== "typed" && isAppEvent(text)) return { kind: "notice" };
  const fromClient = origin === "human" ? undefined : classifyClientText(text, origin);
  if (fromClient) return fromClient;
  if (text === "") return classifyAttachment(content);
  const typed = asTyped(text, origin === "human");
  // An origin that we do not know may be a person, so the text is kept and `doctor` names the origin.
  const isUnknown = origin !== undefined && origin !== "human" && typed.kind === "typed";
  return isUnknown ? { ...typed, wrapper: `origin ${origin.slice(0, 40)}` } : typed;
}

/** The client takes a prompt of ours for another session's, and puts words of its own around it. */
function sentIn(text: string): string | undefined {
  const end = text.lastIndexOf(SENT_MARK);
  return end < 0 ? undefined : text.slice(0, end).replace(PEER_OPENING, "") + SENT_MARK;
}

/** Words after the closing tag show that the user quoted one. */
function isAppEvent(text: string): boolean {
  const tag = APP_EVENT.exec(text)?.[1];
  return tag !== undefined && text.trimEnd().endsWith(`</${tag}>`);
}

/** Messages that arrived together share a row. */
function relayedIn(text: string): string {
  const messages = text.split("</channel>").slice(0, -1);
  return messages.map((message) => message.trimStart().replace(CHANNEL_OPENING, "").trim()).join("\n\n");
}

function classifyAttachment(content: unknown): UserText {
  if (hasImage(content)) return { kind: "typed", text: IMAGE_PROMPT };
  const hasDocument = asArray(content).some((block) => asObject(block).type === "document");
  return hasDocument ? { kind: "typed", text: "[Document]" } : { kind: "injected" };
}

function classifyClientText(text: string, origin: string | undefined): UserText | undefined {
  if (origin === "task-notification" || text.startsWith("<task-notification>")) {
    const failed = /^(failed|killed|error)/.test(tagText(text, "status") ?? "");
    return { kind: "worker-report", id: tagText(text, "task-id"), failed };
  }
  if (text.startsWith("[Request interrupted by user")) return { kind: "interruption" };
  if (/^<bash-std(out|err)>/.test(text)) return { kind: "shell-output" };
  if (NOTICE.test(text) || NOTICE_ORIGIN.test(origin ?? "")) return { kind: "notice" };
  return CLIENT_TEXT.test(text) ? { kind: "injected" } : undefined;
}

/** Drops context that the client puts before or after a prompt, or in a block of its own. */
function withoutContext(text: string): string {
  let rest = text;
  for (let tag = CONTEXT_OPENING.exec(rest)?.[1]; tag; tag = CONTEXT_OPENING.exec(rest)?.[1]) {
    const close = rest.indexOf(`</${tag}>`);
    if (close < 0) break;
    rest = rest.slice(close + tag.length + 3).trimStart();
  }
  const closingTag = () => CONTEXT_CLOSING.exec(rest.slice(-80))?.[1];
  for (let tag = closingTag(); tag; tag = closingTag()) {
    const open = rest.lastIndexOf(`\n<${tag}>`);
    if (open < 0) break;
    rest = rest.slice(0, open).trimEnd();
  }
  return rest;
}

function asTyped(text: string, isSure: boolean): UserText {
  const name = /^<command-(?:message|name)>/.test(text) && tagText(text, "command-name");
  if (name) {
    // The arguments may quote the closing tag, so they run to the last one.
    const args = /^<command-args>(.*)<\/command-args>/s.exec(text.slice(text.indexOf("<command-args>")))?.[1] ?? "";
    const command = withoutPasteTags(`${name} ${args}`.trim());
    const isPrompt = isSure || text.startsWith("<command-message>") || PROMPT_COMMAND.test(command);
    return { kind: isPrompt ? "typed" : "command", text: command };
  }
  const [, mode, input] = /^<(bash|user-memory)-input>(.*)<\/\1-input>\s*$/s.exec(text) ?? [];
  if (input !== undefined) return { kind: "typed", text: mode === "bash" ? `!${input}` : `Remember: ${input}` };
  if (text.startsWith("Implement the following plan:")) {
    const earlier = /full transcript at: .{0,1000}\/([\w-]{36})\.jsonl/.exec(text)?.[1];
    return { kind: "typed", text: text.replace(PLAN_TRAILER, ""), continues: earlier };
  }
  const said = withoutPasteTags(text);
  return { kind: "typed", text: said, wrapper: isSure ? undefined : wrapperOf(said) };
}

function withoutPasteTags(text: string): string {
  return text.includes("<pasted_content") ? text.replace(PASTE_TAG, "\n\n").replace(/^\n+/, "").trimEnd() : text;
}
