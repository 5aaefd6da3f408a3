import path from "node:path";
import * as z from "zod";
import { AGENT_NAMES, MODEL_AGENTS } from "../agents/registry.ts";
import { defaultSources } from "../agents/sources.ts";
import { describeError, Failure } from "../base/errors.ts";
import { asObject } from "../base/json.ts";
import { expandHome } from "../base/paths.ts";
import { escapeRegExp } from "../base/text.ts";
import type { Settings } from "../context.ts";
import type { JobType, OptionFields } from "../job.ts";
import { type Config, ConfigError, DEFAULT_SHUTDOWN_BUDGET_MS } from "./config.ts";
import { createFields, positive, refuse } from "./fields.ts";
import { Problems, show } from "./issues.ts";
import { parseJobs } from "./parse-jobs.ts";

/** What a config's meaning depends on, beside its text. */
type Surroundings = Pick<Settings, "configFile" | "home"> & { env: NodeJS.ProcessEnv };

/** Checks a config's value strictly, whichever format it came in, and reports all its problems at once. */
export async function parseConfig(input: unknown, where: Surroundings, types: readonly JobType[]): Promise<Config> {
  const fields = createFields(where);
  const problems = new Problems();
  const settings = problems.check(settingsSchema(fields, where), input);
  const jobs = await parseJobs(asObject(asObject(input).jobs), { types, fields, problems });
  // In reverse, so that the first job of a type has the last word.
  for (const { name, type, options, schedule } of jobs.toReversed()) {
    try {
      const { addSettings } = types.find((known) => known.type === type) ?? {};
      if (settings && options) Object.assign(settings, addSettings?.(settings, options, { name, schedule }));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.add(["jobs", name], error.message);
    }
  }
  if (!settings || problems.list.length > 0)
    throw new ConfigError(where.configFile ?? "The default config", ...problems.list);
  return { settings, jobs };
}

/** What each type's options are when a config gives none. A type that needs some is left out. */
export async function defaultOptions(settings: Settings, types: readonly JobType[]): Promise<Map<string, unknown>> {
  const fields = createFields(settings);
  const defaults = new Map<string, unknown>();
  for (const type of types) {
    const result = (await type.options(fields)).safeParse({});
    if (result.success) defaults.set(type.type, result.data);
  }
  return defaults;
}

function settingsSchema(fields: OptionFields, { configFile, home, env }: Surroundings) {
  const folder = configFile ? path.dirname(configFile) : home;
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
  const written = z.strictObject({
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
  return written.transform(({ jobs: _, sources = defaultSources(env, home), shutdownBudget, ...rest }): Settings => {
    return { configFile, home, ...rest, sources, shutdownBudgetMs: shutdownBudget };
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
