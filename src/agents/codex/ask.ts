// Codex has no switch for "no tools", so each is turned off. `exec` stays on offer, but without its host it refuses all calls.

import type { ModelQuestion, ModelWorkspace } from "../agent.ts";
import { breakMentions } from "../mentions.ts";
import { EXEC, featuresOff, readOnlyFlags } from "./headless.ts";
import { toStrictSchema } from "./strict-schema.ts";

const TOOL_FEATURES = ["code_mode_host", "shell_tool", "multi_agent", "view_image", "sleep_tool", "goals", "memories"];
const ISOLATION = [
  "notify=[]",
  "agents.enabled=false",
  "web_search=disabled",
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
].flatMap((setting) => ["-c", setting]);

export async function askCodex(question: ModelQuestion, workspace: ModelWorkspace): Promise<string> {
  const schemaFile = workspace.write("schema.json", JSON.stringify(toStrictSchema(question.schema)));
  const modelFlags = question.model ? [`--model=${question.model}`] : [];
  const argv = [...EXEC, "--ephemeral", ...(await readOnlyFlags(workspace)), ...featuresOff(TOOL_FEATURES)];
  argv.push(...ISOLATION, ...modelFlags, "--output-schema", schemaFile, "-");
  return workspace.run(argv, breakMentions(question.whole, "$"));
}
