import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Headless } from "../agent.ts";
import { flagName, words } from "../arguments.ts";
import { breakMentions } from "../mentions.ts";
import { GRAMMAR } from "./process/launch.ts";
import { readDenyRules, refuseProjectCommand } from "./project-settings.ts";
import { confine } from "./sandbox.ts";

const PERMISSIONS = {
  // `dontAsk` still obeys the user's allow rules, so only leaving out every other tool keeps it from writing.
  read: ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"],
  edit: ["--permission-mode", "acceptEdits", "--permission-prompts", "none"],
};
const COMMON = ["--print", "--output-format", "stream-json", "--verbose"];
/** Without a terminal there is no trust dialog, so any project's settings could run their hooks. */
const USER_SETTINGS = ["--setting-sources", "user"];
const WRITING_FLAGS = words(`--permission-mode --dangerously-skip-permissions --setting-sources --mcp-config
  --plugin-dir --plugin-url -w --worktree`);
const ALLOWING_FLAGS = words("--allowedTools --allowed-tools");
const ESCAPING_FLAGS = [...WRITING_FLAGS, ...ALLOWING_FLAGS, "--settings", "--add-dir"];
const READING_TOOLS = words("Read Grep Glob WebFetch WebSearch");

export const claudeHeadless: Headless = {
  async launch({ name, dir, cwd, input, allow, args, session, worktree }, workspace) {
    const project = worktree?.origin ?? cwd;
    refuseProjectCommand(project, input);
    // Leaving out the project's settings must not lift what they forbid.
    const denials = readDenyRules(project).map((rule) => `--disallowedTools=${rule}`);
    const { flags = USER_SETTINGS, ...confined } = worktree ? await confine(dir, worktree.gitDir, workspace) : {};
    // A name would retitle the session that it resumes.
    const which = session ? ["--resume", session.id] : name ? [`--name=${name}`] : [];
    return {
      argv: ["claude", ...COMMON, ...flags, ...PERMISSIONS[allow], ...denials, "--add-dir=.", ...which, ...args],
      ...confined,
      // The project's CLAUDE.md goes with its settings, unless the folder also counts as an added one.
      env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" },
    };
  },

  flags: {
    grammar: GRAMMAR,
    hiding: words("--output-format --input-format --bg --background --cloud --no-session-persistence"),
    resuming: words("-r --resume -c --continue"),
    mayWrite,
    mayEscape: (flag) => ESCAPING_FLAGS.includes(flagName(flag)),
  },
  loginCheck: ["claude", "auth", "status"],
  asData: (text) => breakMentions(text, "@"),

  read(row, outcome) {
    outcome.sessionId ??= asString(row.session_id);
    if (row.type === "user") outcome.denied += asArray(asObject(row.message).content).filter(isWithheldTool).length;
    if (row.subtype === "api_retry")
      outcome.trouble = `API error ${row.error_status ?? "with no reply"} (${row.error})`;
    if (row.type === "assistant") outcome.trouble = undefined;
    // A slash command that it refuses ends as a success.
    if (row.local_command_outcome) outcome.error = asString(asObject(row.local_command_outcome).kind);
    if (row.type !== "result") return;
    outcome.completed = true;
    outcome.reply = asString(row.result);
    outcome.denied += asArray(row.permission_denials).length;
    outcome.error = errorIn({ ...row, is_error: row.is_error || (row.num_turns === 0 && outcome.error) });
  },
};

function mayWrite(flag: string[]): boolean {
  if (!["--tools", ...ALLOWING_FLAGS].includes(flagName(flag))) return WRITING_FLAGS.includes(flagName(flag));
  const [_name, ...tools] = flag
    .join(" ")
    .replace(/\(.*?\)/g, "")
    .split(/[\s,=]+/);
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
