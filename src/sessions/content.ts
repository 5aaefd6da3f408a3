// Readings of message content that all agents share.
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { ToolCall, ToolKind } from "./session.ts";

/** The texts of content that is a string, a block or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  const blocks = Array.isArray(content) ? content : [content];
  return blocks.map((block) => asString(asObject(block).text)).filter((text) => text !== undefined);
}

export function hasImage(content: unknown): boolean {
  return asArray(content).some((block) => /image/i.test(asString(asObject(block).type) ?? ""));
}

/** Stands for a prompt that was only a picture. */
export const IMAGE_PROMPT = "[Image]";

export const isBlank = (text: string) => !/\S/.test(text);

/** What stands between the first `<name>` and its closing tag. */
export function tagText(text: string, name: string): string | undefined {
  const open = text.indexOf(`<${name}>`);
  const close = open < 0 ? -1 : text.indexOf(`</${name}>`, open);
  return close < 0 ? undefined : text.slice(open + name.length + 2, close);
}

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;
const DETAIL_KEYS =
  "command file_path notebook_path pattern path query url skill subject description task_name title".split(" ");

/** The argument that says most about a tool call. */
export function detailOf(input: JsonObject): string {
  const key = DETAIL_KEYS.find((one) => asString(input[one]));
  return key ? String(input[key]) : "";
}

/** The tag that encloses a whole message, if it looks like a program's: people's own are seldom two words. */
export function wrapperOf(text: string): string | undefined {
  const name = /^\s*<([a-z]{1,20}(?:[-_][a-z]{1,20}){1,4})[\s>]/.exec(text)?.[1];
  return name && text.trimEnd().endsWith(`</${name}>`) ? name : undefined;
}

/** Takes out each stretch from `opening` to `closing`, in linear time. One that is never closed stays. */
export function removeBetween(text: string, opening: string, closing: string): string {
  let kept = "";
  let from = 0;
  for (let start = text.indexOf(opening); start >= 0; start = text.indexOf(opening, from)) {
    const end = text.indexOf(closing, start);
    if (end < 0) break;
    kept += text.slice(from, start);
    from = end + closing.length;
  }
  return kept + text.slice(from);
}

/** For a client whose tools take an object of arguments, with the command or the file under one of the usual keys. */
export function toToolCall(call: Pick<ToolCall, "id" | "name" | "toolKind" | "cwd">, input: JsonObject): ToolCall {
  const { id, name, toolKind, cwd } = call;
  const detail = detailOf(input);
  const command = toolKind === "shell" ? asString(input.command) : undefined;
  const files = toolKind === "edit" && detail ? [detail] : undefined;
  return { kind: "tool-call", id, name, toolKind, detail, command, files, cwd, input };
}

/** The kind of each of a client's tools, from their names by kind. */
export function toolKinds(names: Partial<Record<ToolKind, string[]>>): Map<unknown, ToolKind> {
  return new Map(Object.entries(names).flatMap(([kind, tools]) => tools.map((tool) => [tool, kind as ToolKind])));
}

export function filesInPatch(patch: string): string[] {
  return [...patch.matchAll(PATCHED_FILE)].map(([, file = ""]) => file.trim());
}
