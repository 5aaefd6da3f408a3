import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Headless } from "../agent.ts";

const PERMISSIONS = {
  // `dontAsk` still obeys the user's allow rules, so only leaving out every other tool keeps it from writing.
  read: ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"],
  edit: ["--permission-mode", "acceptEdits", "--permission-prompts", "none"],
};
// Without a terminal there is no trust dialog, so any project's settings could run their hooks.
const COMMON = ["--print", "--output-format", "stream-json", "--verbose", "--setting-sources", "user"];

export const claudeHeadless: Headless = {
  launch: ({ job, allow, args }) => ({
    argv: ["claude", ...COMMON, ...PERMISSIONS[allow], "--add-dir=.", `--name=${job}`, ...args],
    // The project's CLAUDE.md goes with its settings, unless the folder also counts as an added one.
    env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" },
  }),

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
