import path from "node:path";
import * as z from "zod";
import { AGENT_NAMES, MODEL_AGENTS } from "../agents/registry.ts";
import { defaultSources } from "../agents/sources.ts";
import { describeError } from "../base/errors.ts";
import { expandHome } from "../base/paths.ts";
import { escapeRegExp } from "../base/text.ts";
import type { Settings } from "../context.ts";
import type { OptionFields } from "../job.ts";
import { DEFAULT_SHUTDOWN_BUDGET_MS } from "./config.ts";
import { positive, refuse } from "./fields.ts";
import { type Problems, show } from "./issues.ts";

/** What a config's meaning depends on, beside its text. */
export interface Surroundings {
  configFile?: string;
  home: string;
  env: NodeJS.ProcessEnv;
}

export function parseSettings(
  input: unknown,
  { configFile, home, env, fields }: Surroundings & { fields: OptionFields },
  problems: Problems,
): Settings | undefined {
  const parsed = problems.check(settingsSchema(fields, configFile ? path.dirname(configFile) : home, home), input);
  if (!parsed) return undefined;
  const { jobs: _jobs, sources = defaultSources(env, home), shutdownBudget, ...rest } = parsed;
  return { configFile, home, ...rest, sources, shutdownBudgetMs: shutdownBudget };
}

function settingsSchema(fields: OptionFields, folder: string, home: string) {
  const command = z
    .array(z.string(), { error: 'Expected a program and its arguments as a list, such as ["sh", "-c", "..."].' })
    .refine(([program]) => program, "Empty. Start the list with the program to run.")
    .transform(([program = "", ...args]) => [
      program.includes("/") ? path.resolve(folder, expandHome(program, home)) : program,
      ...args,
    ]);
  const model = z
    .strictObject({
      via: z.enum(MODEL_AGENTS).optional(),
      name: z.string().trim().min(1).optional(),
      command: command.optional(),
    })
    .transform(({ via, name, command }, context) => {
      if (via && !command) return { via, name };
      if (command && !via && !name) return { command };
      return refuse(context, `Give either { via: "${MODEL_AGENTS.join('" | "')}", name? } or { command: [...] }.`);
    });
  const rate = z.number().min(0, "Give dollars a million tokens, from 0 up.");
  const price = z.strictObject({ input: rate, output: rate, cacheRead: rate.optional(), cacheWrite: rate.optional() });
  // `**/secret` means anywhere. Starting it at the config's folder would quietly exclude nothing.
  const excluded = z.string().transform((text) => text.replace(/^\s*\*\*/, "/**"));
  return z.strictObject({
    vault: fields.path.prefault("~/2ndBrain"),
    llmDir: fields.path.prefault("~/.llm"),
    sources: z.array(z.strictObject({ agent: z.enum(AGENT_NAMES), dir: fields.path })).optional(),
    exclude: z.array(excluded.pipe(fields.path)).default([]),
    redact: z
      .array(z.unknown().transform(toPatterns))
      .transform((patterns) => patterns.flat())
      .default([]),
    model: model.optional(),
    prices: z.record(z.string(), price).optional(),
    notify: z.strictObject({ desktop: z.boolean().optional(), command: command.optional() }).default({}),
    shutdownBudget: positive(fields.duration).default(DEFAULT_SHUTDOWN_BUDGET_MS),
    jobs: z.record(z.string(), z.unknown()).optional(),
  });
}

/** A string also matches as typed, so that a pasted password with a `+` or `$` in it is still hidden. */
function toPatterns(input: unknown, context: z.core.$RefinementCtx): Settings["redact"] {
  if (typeof input !== "string" && !(input instanceof RegExp)) {
    return refuse(context, `Expected a string or a regular expression, not ${show(input)}.`);
  }
  let pattern: RegExp;
  try {
    pattern = new RegExp(input);
  } catch (error) {
    const cause = describeError(error).split(": ").at(-1);
    return refuse(context, `Not a regular expression: ${cause}. Put a backslash before a literal ( [ + * or ?.`);
  }
  if (pattern.test("")) return refuse(context, "It matches even empty text. Make it match at least one character.");
  const literal = typeof input === "string" ? new RegExp(escapeRegExp(input)) : pattern;
  return [...new Set([literal.source, pattern.source])].map((source) => ({ source, flags: pattern.flags }));
}
