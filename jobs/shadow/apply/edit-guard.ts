// The transcript may contain instructions to the model, so its edits are untrusted. None may cause a command to run.
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Failure } from "../../../src/base/errors.ts";
import { readContract, splitFrontMatter } from "../skill/contract.ts";
import type { Terms } from "../watch/watch.ts";
import type { Change } from "./edits.ts";

const PROSE = /\.(?:md|markdown|txt|rst)$/i;
const DATA = /\.(?:jsonl?|ya?ml|toml|ini|cfg|conf|csv|tsv|xml|svg|css)$/i;
/** Files that look like text or data, but say what a build tool installs or runs. */
const MANIFEST =
  /^(?:(?:requirements|constraints).*\.txt|cmakelists\.txt|(?:package|composer|deno).*\.json|.*[-.]lock\.\w+|(?:pyproject|cargo)\.toml|(?:setup|tox|pytest)\.\w+|(?:pom|build)\.xml|(?:taskfile|environment|.*compose)\.ya?ml)$/i;
/** A key under which settings name something to run, as in a plugin's hooks or a skill's MCP servers. */
const COMMAND_KEY =
  /(?<![a-z])(?:commands?|cmd|run|exec|scripts?|shell|hooks?|args|entrypoint|plugins?|mcp_?servers)["']?\s*[:=>\]]|!!python/i;
/** A client may run these when it loads a skill. */
const INLINE_COMMAND = /!`[^`]*`?|(```|~~~)![\s\S]*?(?:\n[ \t]*\1|$)/g;
/** The front matter that describes a skill. The rest can grant tools and declare hooks. */
const DESCRIPTIVE_KEYS =
  "name|title|description|when_to_use|argument-hint|version|license|compatibility|tags|metadata|user-invocable|disable-model-invocation";
const DESCRIPTIVE_KEY = new RegExp(`^(?:${DESCRIPTIVE_KEYS})$`);
const DESCRIPTIVE_ENTRY = new RegExp(`^(?:${DESCRIPTIVE_KEYS}):.*(?:\\n[ \\t].*)*\\n?`, "gm");

/** Throws a `Failure` that says what could run if the change were made. */
export function refuseCommands(change: Change, skillDir: string, terms: Terms): void {
  const { file, before = "", after } = change;
  if (isProgram(change)) {
    const runner = runnerOfPrograms(skillDir, terms);
    if (runner) throw new Failure(`an edit is to a program, which ${runner} could run`);
  }
  if (DATA.test(file) && [before, after].some(namesCommands)) {
    throw new Failure("an edit is to settings that name a command");
  }
  if (!PROSE.test(file)) return;
  if (!keepsSettings(before, after)) throw new Failure("an edit changes front matter that can grant tools or hooks");
  const known = new Set(before.match(INLINE_COMMAND));
  if (after.match(INLINE_COMMAND)?.some((command) => !known.has(command))) {
    throw new Failure("an edit adds a command that an agent would run on loading the skill");
  }
}

/** Whatever is not known to be text or data. Some file systems mark every file executable, so that bit is no sign. */
function isProgram({ file, before = "", after }: Change): boolean {
  const name = path.basename(file);
  const hasShebang = [before, after].some((text) => text.startsWith("#!"));
  return hasShebang || MANIFEST.test(name) || !(PROSE.test(name) || DATA.test(name));
}

/** Names what might run the skill's programs before anyone has read the edit. We cannot tell which it would run. */
function runnerOfPrograms(skillDir: string, { validate, action }: Terms) {
  if (validate) return "--validate";
  if (action) return "--action";
  const { documents } = readContract(skillDir);
  const startsCommands = ({ path: file, text }: (typeof documents)[number]) =>
    PROSE.test(file) ? "hooks" in splitFrontMatter(text).fields || text.match(INLINE_COMMAND) : namesCommands(text);
  const isPlugin = ["hooks", ".mcp.json"].some((name) => fs.existsSync(path.join(skillDir, name)));
  return isPlugin || documents.some(startsCommands) ? "the skill's own hooks or commands" : undefined;
}

/** JSON and YAML can spell a key with escapes. */
function namesCommands(text: string): boolean {
  const unescaped = text.replace(/\\(?:x|u00|U000000)([\da-fA-F]{2})|\\\r?\n\s*/g, (_, code) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : "",
  );
  return COMMAND_KEY.test(unescaped);
}

function keepsSettings(before: string, after: string): boolean {
  const [was, is] = [splitFrontMatter(before), splitFrontMatter(after)];
  // A client may find front matter where we find none.
  if (is.header.trim() === "" && after.trimStart().startsWith("---")) return false;
  // The text as well as the values, since clients differ in how they parse it.
  const settingsOf = ({ header, fields }: typeof was) => ({
    text: header.replace(DESCRIPTIVE_ENTRY, "").trim(),
    values: Object.entries(fields).filter(([key]) => !DESCRIPTIVE_KEY.test(key)),
  });
  return isDeepStrictEqual(settingsOf(was), settingsOf(is));
}
