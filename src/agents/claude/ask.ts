import { asString, parseObject } from "../../base/json.ts";
import type { ModelQuestion, ModelWorkspace } from "../agent.ts";
import { breakMentions } from "../mentions.ts";

// Unlike --bare, --safe-mode keeps a subscription's login while it drops hooks, plugins and CLAUDE.md.
const ISOLATION = [
  "--safe-mode",
  "--tools",
  "",
  "--strict-mcp-config",
  "--disable-slash-commands",
  "--no-session-persistence",
];

export async function askClaude(question: ModelQuestion, workspace: ModelWorkspace): Promise<string> {
  // Arguments are limited in size and visible to other users.
  const system = ["--system-prompt-file", workspace.write("instructions.txt", question.instructions)];
  const format = ["--output-format", "json", "--json-schema", JSON.stringify(question.schema)];
  const modelFlags = question.model ? [`--model=${question.model}`] : [];
  const argv = ["claude", "--print", ...ISOLATION, ...modelFlags, ...system, ...format];
  const stdout = await workspace.run(argv, breakMentions(question.material, "@"), findError);
  const { structured_output: structured, result } = parseObject(stdout) ?? { result: stdout };
  return structured ? JSON.stringify(structured) : (asString(result) ?? "");
}

/** After an API error `subtype` still says "success". */
function findError(stdout: string): string | undefined {
  const { is_error: failed, result, subtype } = parseObject(stdout) ?? {};
  return failed ? (asString(result) ?? asString(subtype) ?? "it gave no reason") : undefined;
}
