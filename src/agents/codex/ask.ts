// Codex has no switch for "no tools", so each is turned off. `exec` stays on offer, but without its host it refuses all calls.

import { asArray, asObject, isObject, type JsonObject } from "../../base/json.ts";
import type { ModelQuestion, ModelWorkspace } from "../agent.ts";
import { breakMentions } from "../mentions.ts";
import { EXEC, featuresOff, readOnlyFlags } from "./headless.ts";

const TOOL_FEATURES = ["code_mode_host", "shell_tool", "multi_agent", "view_image", "sleep_tool", "goals", "memories"];
const ISOLATION = [
  "agents.enabled=false",
  "web_search=disabled",
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
].flatMap((setting) => ["-c", setting]);
const UNSUPPORTED = ["default", "minLength", "maxLength", "oneOf"];

export async function askCodex(question: ModelQuestion, workspace: ModelWorkspace): Promise<string> {
  const schemaFile = workspace.write("schema.json", JSON.stringify(toStrictSchema(question.schema)));
  const modelFlags = question.model ? [`--model=${question.model}`] : [];
  const argv = [...EXEC, "--ephemeral", ...(await readOnlyFlags(workspace)), ...featuresOff(TOOL_FEATURES)];
  argv.push(...ISOLATION, ...modelFlags, "--output-schema", schemaFile, "-");
  return workspace.run(argv, breakMentions(question.whole, "$"));
}

/**
 * OpenAI accepts only closed objects that require every property, so an optional one is asked for as nullable. Limits on
 * length are left out, since only some models accept them. The reply is still checked against them.
 */
export function toStrictSchema(schema: JsonObject): JsonObject {
  const { oneOf, anyOf = oneOf, items, properties } = schema;
  const strict = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !UNSUPPORTED.includes(keyword)));
  if (anyOf) strict.anyOf = asArray(anyOf).map((choice) => toStrictSchema(asObject(choice)));
  if (items) strict.items = toStrictSchema(asObject(items));
  if (!isObject(properties)) return strict;

  const entries = Object.entries(properties).map(([name, property]) => {
    const present = toStrictSchema(asObject(property));
    return [name, asArray(schema.required).includes(name) ? present : { anyOf: [present, { type: "null" }] }];
  });
  const required = Object.keys(properties);
  return { ...strict, properties: Object.fromEntries(entries), required, additionalProperties: false };
}
