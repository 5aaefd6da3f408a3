import * as z from "zod";
import type { Headless } from "../../src/agents/agent.ts";
import { flagName, parseArguments } from "../../src/agents/arguments.ts";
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
    .superRefine(({ agent, text, file, allow, args }, context) => {
      const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
      const { label, headless = "agentcron cannot run it without a terminal" } = AGENTS[agent];
      if (typeof headless === "string") refuse("agent", `${label} cannot take a scheduled prompt: ${headless}.`);
      else for (const fault of findConflicts(headless, args, allow)) refuse("args", fault);
      if (text === undefined && file === undefined)
        refuse("text", "Missing. Give the prompt as `text`, or in a `file`.");
      if (text !== undefined && file !== undefined) refuse("file", "Give either `text` or `file`, not both.");
    });
}

/** It names flags without their values, which may be secret. */
function findConflicts({ flags: { grammar, hiding, mayWrite } }: Headless, args: string[], allow: string): string[] {
  return parseArguments({ args, splitAtSpaces: false }, grammar).flags.flatMap((flag) => {
    const name = flagName(flag);
    if (hiding.includes(name)) return `With ${name} the job cannot follow the run or save its note. Remove it.`;
    if (allow === "read" && mayWrite(flag))
      return `This ${name} could let the agent write. Remove it, or set allow: "edit".`;
    return [];
  });
}
