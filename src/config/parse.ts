import { Failure } from "../base/errors.ts";
import { asObject } from "../base/json.ts";
import type { JobType } from "../job.ts";
import { type Config, ConfigError } from "./config.ts";
import { createFields } from "./fields.ts";
import { Problems } from "./issues.ts";
import { parseJobs } from "./parse-jobs.ts";
import { parseSettings, type Surroundings } from "./parse-settings.ts";

/** Checks a config's value strictly, whichever format it came in, and reports all its problems at once. */
export async function parseConfig(input: unknown, where: Surroundings, types: readonly JobType[]): Promise<Config> {
  const fields = createFields(where);
  const problems = new Problems();
  const settings = parseSettings(input, { ...where, fields }, problems);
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
export async function defaultOptions(
  where: Omit<Surroundings, "env">,
  types: readonly JobType[],
): Promise<Map<string, unknown>> {
  const fields = createFields(where);
  const defaults = new Map<string, unknown>();
  for (const type of types) {
    const result = (await type.options(fields)).safeParse({});
    if (result.success) defaults.set(type.type, result.data);
  }
  return defaults;
}
