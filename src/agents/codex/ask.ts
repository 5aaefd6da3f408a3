// Codex has no switch for "no tools", so each is turned off. `exec` stays on offer, but without its host it refuses all calls.

import { asArray, asObject, asString, parseObject } from "../../base/json.ts";
import type { ModelQuestion, ModelWorkspace } from "../agent.ts";
import { breakMentions } from "../mentions.ts";
import { toStrictSchema } from "./strict-schema.ts";

const FEATURES_OFF =
  "hooks code_mode_host shell_tool multi_agent view_image sleep_tool goals apps plugins memories browser_use computer_use image_generation";
const ISOLATION = [
  // Unlike --disable, this form accepts a feature that the installed version does not have.
  ...FEATURES_OFF.split(" ").map((feature) => `features.${feature}=false`),
  "notify=[]",
  "agents.enabled=false",
  "web_search=disabled",
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
  "approval_policy=never",
].flatMap((setting) => ["-c", setting]);

export async function askCodex(question: ModelQuestion, workspace: ModelWorkspace): Promise<string> {
  const schemaFile = workspace.write("schema.json", JSON.stringify(toStrictSchema(question.schema)));
  const modelFlags = question.model ? [`--model=${question.model}`] : [];
  const argv = ["codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", ...ISOLATION];
  argv.push("-c", await serversOff(workspace), ...modelFlags, "--output-schema", schemaFile, "-");
  return workspace.run(argv, breakMentions(question.whole, "$"));
}

/** Settings merge with the user's, so an empty table would leave their MCP servers running: each has to be named. */
async function serversOff(workspace: ModelWorkspace): Promise<string> {
  const listing = await workspace.run(["codex", "mcp", "list", "--json", ...ISOLATION]);
  const { servers } = parseObject(`{"servers": ${listing}}`) ?? {};
  if (!Array.isArray(servers)) throw workspace.failure("did not list its MCP servers, which must be off for this call");
  const names = asArray(servers).flatMap((server) => asString(asObject(server).name) ?? []);
  return `mcp_servers={${names.map((name) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`;
}
