// Tells what a person typed from what the client, a skill or a plugin stored in their name.
import path from "node:path";
import { asString, type JsonObject } from "../../base/json.ts";
import { peekText } from "../../os/files.ts";
import { isBlank } from "../../sessions/content.ts";
import type { EventBody, SkillActivation } from "../../sessions/session.ts";

/** oh-my-opencode ends the prompts that it sends with this. */
const PLUGIN_MARK = /<!-- \w+_INTERNAL_INITIATOR -->$/;
/** Version 1 stores `/SKILL TEXT` as the skill's body, these lines, and the text. */
const SKILL_FOOT = /^Base directory for this skill: (.+)\nRelative paths in this skill .* base directory\.$/m;
const PLACEHOLDER = /\$(?:ARGUMENTS|\d)/;
/** `opencode run` quotes an argument that has a space, and escapes only its quotes. What was piped in follows. */
const QUOTED_ARGUMENT = /^"(.*?)"(?=\n|$)(?<!\\"(?=\n))/s;
const BARE_QUOTE = /(?<!\\)"/;

/** The client adds `synthetic` parts for the model, and plugins add `ignored` ones for the screen. */
export function shownText({ type, text, prompt, synthetic, ignored }: JsonObject): string[] {
  const said = asString(type === "subtask" ? prompt : type === "text" && !synthetic && !ignored && text);
  return said && !isBlank(said) ? [said.trimEnd()] : [];
}

/** `stored` is the text of the message's `parts`. */
export function readPrompt(stored: string, parts: JsonObject[], isFromRun: boolean): EventBody[] {
  const own = parts.flatMap(shownText);
  const typed = own.filter((text) => !PLUGIN_MARK.test(text));
  if (own.length > 0 && typed.length === 0) return [];
  let text = typed.join("\n\n") || stored;
  const skills = parts.flatMap(({ type, name, text: body }): SkillActivation[] =>
    type === "skill" ? [{ kind: "skill", name: String(name), text: asString(body) ?? "" }] : [],
  );
  const foot = SKILL_FOOT.exec(text);
  if (foot) {
    const [lines, folder = ""] = foot;
    const name = path.basename(folder);
    const [file, body] = [path.join(folder, "SKILL.md"), text.slice(0, foot.index).trim()];
    skills.push({ kind: "skill", name, path: file, text: body });
    const words = text.slice(foot.index + lines.length).trim();
    // Where the skill has a place for the user's words, its body is the only copy of them.
    const isFilledIn = !words && PLACEHOLDER.test(peekText(file));
    text = `/${name} ${isFilledIn ? body : words}`.trimEnd();
  } else if (isFromRun) text = text.replace(QUOTED_ARGUMENT, unquote);
  return [{ kind: "prompt", text, ...(text !== stored && { storedLength: stored.length }) }, ...skills];
}

function unquote(whole: string, inside: string): string {
  return inside.includes(" ") && !BARE_QUOTE.test(inside) ? inside.replaceAll('\\"', '"') : whole;
}
