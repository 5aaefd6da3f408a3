import * as z from "zod";
import { AGENT_NAMES, AGENTS } from "../../src/agents/registry.ts";
import type { OptionFields } from "../../src/job.ts";

export type PromptSettings = z.output<ReturnType<typeof promptOptions>>;

export function promptOptions(fields: OptionFields) {
  const error = 'Give the flags as a list of strings, such as ["--model", "NAME"].';
  return z
    .strictObject({
      agent: z.enum(AGENT_NAMES),
      text: z.string().trim().min(1, "Empty. Write the prompt.").optional(),
      file: fields.path.optional(),
      cwd: fields.path.prefault("."),
      allow: z.enum(["read", "edit"]).default("read"),
      args: z.array(z.string({ error }), { error }).default([]),
      notify: z.boolean().default(false),
    })
    .superRefine(({ agent, text, file }, context) => {
      const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
      const { label, headless = "agentcron cannot run it without a terminal" } = AGENTS[agent];
      if (typeof headless === "string") refuse("agent", `${label} cannot take a scheduled prompt: ${headless}.`);
      if (text === undefined && file === undefined)
        refuse("text", "Missing. Give the prompt as `text`, or in a `file`.");
      if (text !== undefined && file !== undefined) refuse("file", "Give either `text` or `file`, not both.");
    });
}
