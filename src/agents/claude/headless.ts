import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Headless } from "../agent.ts";
import { flagName, words } from "../arguments.ts";
import { GRAMMAR } from "./process/launch.ts";
import { readDenyRules, refuseProjectCommand } from "./project-settings.ts";

const PERMISSIONS = {
  // `dontAsk` still obeys the user's allow rules, so only leaving out every other tool keeps it from writing.
  read: ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"],
  edit: ["--permission-mode", "acceptEdits", "--permission-prompts", "none"],
};
// Without a terminal there is no trust dialog, so any project's settings could run their hooks.
const COMMON = ["--print", "--output-format", "stream-json", "--verbose", "--setting-sources", "user"];
const HIDING_FLAGS = words("--output-format --input-format --bg --background --cloud --no-session-persistence");
const WRITING_FLAGS = words(`--permission-mode --dangerously-skip-permissions --setting-sources --mcp-config
  --plugin-dir --plugin-url -w --worktree`);
const READING_TOOLS = words("Read Grep Glob WebFetch WebSearch");

export const claudeHeadless: Headless = {
  launch({ job, cwd, input, allow, args }) {
    refuseProjectCommand(cwd, input);
    // Leaving out the project's settings must not lift what they forbid.
    const denials = readDenyRules(cwd).map((rule) => `--disallowedTools=${rule}`);
    return {
      argv: ["claude", ...COMMON, ...PERMISSIONS[allow], ...denials, "--add-dir=.", `--name=${job}`, ...args],
      // The project's CLAUDE.md goes with its settings, unless the folder also counts as an added one.
      env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" },
    };
  },

  flags: { grammar: GRAMMAR, hiding: HIDING_FLAGS, mayWrite },

  read(row, outcome) {
    outcome.sessionId ??= asString(row.session_id);
    if (row.type === "user") outcome.denied += asArray(asObject(row.message).content).filter(isWithheldTool).length;
    if (row.type !== "result") return;
    outcome.completed = true;
    outcome.reply = asString(row.result);
    outcome.denied += asArray(row.permission_denials).length;
    outcome.error = errorIn(row);
  },
};

function mayWrite(flag: string[]): boolean {
  if (flagName(flag) !== "--tools") return WRITING_FLAGS.includes(flagName(flag));
  const [_name, ...tools] = flag.join(" ").split(/[\s,=]+/);
  return tools.some((tool) => tool !== "" && !READING_TOOLS.includes(tool));
}

/** `permission_denials` leaves out the calls of tools that were not offered. */
function isWithheldTool(block: unknown): boolean {
  const { is_error: failed, content } = asObject(block);
  return failed === true && /^<tool_use_error>.*No such tool available/.test(asString(content) ?? "");
}

/** After an API error `subtype` still says "success". */
export function errorIn({ is_error: failed, result, errors, subtype }: JsonObject): string | undefined {
  if (!failed) return undefined;
  return asString(result) ?? asString(asArray(errors)[0]) ?? asString(subtype) ?? "it gave no reason";
}
