import * as z from "zod";
import type { Headless } from "../../src/agents/agent.ts";
import { flagName, parseArguments } from "../../src/agents/arguments.ts";
import { AGENT_NAMES, AGENTS } from "../../src/agents/registry.ts";
import type { OptionFields } from "../../src/job.ts";

export type PromptSettings = z.output<ReturnType<typeof promptOptions>>;

export const queueOptions = z.strictObject({});

export function promptOptions(fields: OptionFields) {
  const error = 'Give the flags as a list of strings, such as ["--model", "NAME"].';
  const commandError = "Give one string for sh, or a program and its arguments as a list.";
  const command = z.union([z.string().trim().min(1, commandError), z.array(z.string()).min(1, commandError)], {
    error: commandError,
  });
  const worktree = z.strictObject(
    { setup: command.optional() },
    { error: ({ code }) => (code === "invalid_type" ? "Give true, or { setup: COMMAND }." : undefined) },
  );
  return z
    .strictObject({
      agent: z.enum(AGENT_NAMES).optional(),
      text: z.string().trim().min(1, "Empty. Write the prompt.").optional(),
      file: fields.path.optional(),
      cwd: fields.path.optional(),
      allow: z.enum(["read", "edit"]).default("read"),
      context: command.optional(),
      worktree: z.preprocess(
        (given) => (given === true ? {} : given === false ? undefined : given),
        worktree.optional(),
      ),
      session: z.string().trim().min(1, 'Empty. Name a session, or "previous".').optional(),
      args: z.array(z.string({ error }), { error }).default([]),
      notify: z.boolean().default(false),
    })
    .superRefine(({ agent, text, file, allow, args, worktree, session = "previous" }, context) => {
      const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
      if (text === undefined && file === undefined)
        refuse("text", "Missing. Give the prompt as `text`, or in a `file`.");
      if (text !== undefined && file !== undefined) refuse("file", "Give either `text` or `file`, not both.");
      if (worktree && allow !== "edit")
        refuse("worktree", 'It is only for a prompt that may write. Set `allow` to "edit".');
      if (!agent) {
        if (session === "previous" || args.length > 0) refuse("agent", "Missing. Name the client to run.");
        return;
      }
      const { label, headless = "agentcron cannot run it without a terminal" } = AGENTS[agent];
      if (typeof headless === "string") refuse("agent", `${label} cannot take a scheduled prompt: ${headless}.`);
      else for (const fault of findConflicts(headless, args, worktree ? "worktree" : allow)) refuse("args", fault);
    });
}

/** It names flags without their values, which may be secret. */
function findConflicts({ flags: known }: Headless, args: string[], mode: "read" | "edit" | "worktree"): string[] {
  const { flags, subcommand } = parseArguments({ args, splitAtSpaces: false }, known.grammar);
  const resuming = [subcommand ?? "", ...flags.map(flagName)].find((name) => known.resuming.includes(name));
  if (resuming)
    return [`Use the option \`session\` in place of ${resuming}, which can change a session or write into a live one.`];
  return flags.flatMap((flag) => {
    const name = flagName(flag);
    if (known.hiding.includes(name)) return `With ${name} the job cannot follow the run or save its note. Remove it.`;
    if (mode === "read" && known.mayWrite(flag))
      return `This ${name} could let the agent write. Remove it, or set allow: "edit". To show it a command's output, use \`context\`.`;
    if (mode === "worktree" && known.mayEscape(flag))
      return `This ${name} could let the agent out of its worktree. Remove it.`;
    return [];
  });
}
