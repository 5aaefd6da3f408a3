import { asString, parseObject } from "../../base/json.ts";
import type { ModelQuestion, ModelWorkspace } from "../agent.ts";
import { breakMentions } from "../mentions.ts";
import { errorIn } from "./headless.ts";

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
  const findError = (stdout: string) => errorIn(parseObject(stdout) ?? {});
  const stdout = await workspace.run(argv, breakMentions(question.material, "@"), findError);
  const { structured_output: structured, result } = parseObject(stdout) ?? { result: stdout };
  return structured ? JSON.stringify(structured) : (asString(result) ?? "");
}
