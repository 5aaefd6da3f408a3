import * as z from "zod";
import { MINUTE_MS } from "../base/duration.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import type { JobType, OptionFields } from "../job.ts";
import { CUSTOM_TYPE, type Job, OWN_NAME } from "./config.ts";
import { scheduleProblem } from "./cron.ts";
import { positive, refuse } from "./fields.ts";
import { type Problems, show, unknownKey } from "./issues.ts";
import { nearest, suggest } from "./suggest.ts";

interface JobParser {
  types: readonly JobType[];
  fields: OptionFields;
  problems: Problems;
}

const DEFAULT_TIMEOUT_MS = 10 * MINUTE_MS;
/** It names a folder too. */
const JOB_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,59}$/u;

/** The default jobs that still apply, then the config's own. */
export async function parseJobs(declared: JsonObject, parser: JobParser): Promise<Job[]> {
  const specs = Object.entries(declared).filter(([, spec]) => spec !== undefined);
  const defaultNames = parser.types.filter(({ byDefault }) => byDefault).map(({ type }) => type);
  const isReplaced = (type: string) =>
    specs.some(([name, spec]) => name.toLowerCase() === type || (isObject(spec) && spec.type === type));
  const defaults = defaultNames.filter((type) => !isReplaced(type)).map((type) => [type, { type }] as const);
  const typeNames = parser.types.map(({ type }) => type);
  const takenNames = new Set([OWN_NAME]);
  const common = commonSchema(parser.fields);
  const jobs: Job[] = [];
  for (const [name, spec] of [...defaults, ...specs]) {
    const problem = spec === false ? switchProblem(name, typeNames) : nameProblem(name, takenNames);
    if (problem) parser.problems.add(["jobs", name], problem);
    if (problem || spec === false) continue;
    takenNames.add(name.toLowerCase());
    const job = await parseJob(name, spec, { ...parser, common });
    if (job) jobs.push(job);
  }
  const names = [...defaults, ...specs].flatMap(([name, spec]) => (spec === false ? [] : [name]));
  checkAfter(jobs, names, parser.problems);
  return jobs;
}

/** A misspelt name would leave on the very job that the user wants off. */
function switchProblem(name: string, typeNames: string[]): string | undefined {
  if (typeNames.includes(name)) return undefined;
  const meant = nearest(name, typeNames);
  const fix = meant ? `Did you mean "${meant}"?` : "Remove it, or give a job of your own `schedule: false`.";
  return `There is no such default job to turn off. ${fix}`;
}

function nameProblem(name: string, takenNames: Set<string>): string | undefined {
  if (!JOB_NAME.test(name))
    return "Name a job with up to 60 letters, digits and - _ . : starting with a letter or digit.";
  return takenNames.has(name.toLowerCase()) ? "That name is taken, ignoring case. Choose another." : undefined;
}

async function parseJob(
  name: string,
  spec: unknown,
  { types, fields, problems, common }: JobParser & { common: ReturnType<typeof commonSchema> },
): Promise<Job | undefined> {
  const path = ["jobs", name];
  if (!isObject(spec)) {
    const fix =
      typeof spec === "function"
        ? "Call it, or wrap it as defineJob({ run })."
        : 'Write { type: "command", run: ... }, or false.';
    return problems.add(path, `Expected a job, not ${show(spec)}. ${fix}`);
  }
  const type = types.find((candidate) => candidate.type === spec.type);
  if (!type && (spec.type !== undefined || typeof spec.run !== "function")) {
    const typeNames = types.map((known) => known.type);
    const cause = spec.type === undefined ? "Missing." : `${show(spec.type)} is not a type of job.`;
    const fix = suggest(typeof spec.type === "string" ? spec.type : name, typeNames);
    return problems.add([...path, "type"], `${cause} ${fix}`);
  }
  const own = await type?.options(fields);
  const ownKeys = own ? Object.keys(own.shape) : ["run"];

  // Unknown keys are looked for once, against both sets, so that a misspelling of either kind gets its suggestion.
  const known = ["type", ...ownKeys, ...Object.keys(common.shape)];
  for (const key of Object.keys(spec)) if (!known.includes(key)) problems.add([...path, key], unknownKey(key, known));
  const shared = problems.check(common, spec, path);
  const ownInput = Object.fromEntries(Object.entries(spec).filter(([key]) => ownKeys.includes(key)));
  const options = own ? problems.check<unknown>(own, ownInput, path) : {};
  if (!shared) return undefined;
  return {
    name,
    type: type?.type ?? CUSTOM_TYPE,
    schedule: (shared.schedule ?? type?.triggers.schedule) || undefined,
    timezone: shared.timezone,
    on: shared.on ?? type?.triggers.on ?? [],
    after: shared.after,
    timeoutMs: shared.timeout ?? type?.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    retries: shared.retries,
    retryDelayMs: shared.retryDelay,
    catchUp: shared.catchUp,
    options,
  };
}

function commonSchema(fields: OptionFields) {
  return z.object({
    schedule: z.unknown().transform(toSchedule).optional(),
    timezone: z.string().trim().transform(toZone).optional(),
    on: z.array(z.enum(["shutdown", "login"])).optional(),
    after: z.array(z.string().trim(), { error: 'Expected a list of jobs, such as ["session-save"].' }).optional(),
    timeout: positive(fields.duration).optional(),
    retries: z.int().min(0, "Cannot be negative. Use 0 for none.").default(0),
    retryDelay: fields.duration.prefault("10s"),
    catchUp: z.boolean().default(true),
  });
}

function toSchedule(input: unknown, context: z.core.$RefinementCtx): string | false {
  if (input === false) return false;
  if (typeof input !== "string") return refuse(context, `Expected a cron string or false, not ${show(input)}.`);
  const pattern = input.trim().replace(/\s+/g, " ");
  const problem = scheduleProblem(pattern);
  return problem ? refuse(context, `${show(pattern)} is not a schedule. ${problem}`) : pattern;
}

function toZone(timeZone: string, context: z.core.$RefinementCtx): string {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return timeZone;
  } catch {
    const zones = Intl.supportedValuesOf("timeZone");
    const meant = zones.find((zone) => zone.endsWith(`/${timeZone.replaceAll(" ", "_")}`)) ?? nearest(timeZone, zones);
    const fix = meant ? `Did you mean "${meant}"?` : 'Use an IANA name, such as "America/New_York".';
    return refuse(context, `${show(timeZone)} is not a time zone. ${fix}`);
  }
}

/** Refuses an `after` that names no job, or that leads back to its own. `names` includes the jobs that did not parse. */
function checkAfter(jobs: Job[], names: string[], problems: Problems): void {
  const leadersOf = new Map(jobs.map(({ name, after = [] }) => [name, after]));
  const checked = new Set<string>();
  const walk = (name: string, trail: string[]) => {
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(" after ");
      problems.add(["jobs", name, "after"], `It would run for ever: ${cycle}. Remove one of these.`);
    }
    if (checked.has(name)) return;
    checked.add(name);
    for (const leader of leadersOf.get(name) ?? []) {
      if (names.includes(leader)) walk(leader, [...trail, name]);
      else problems.add(["jobs", name, "after"], `There is no job "${leader}". ${suggest(leader, names)}`);
    }
  };
  for (const { name } of jobs) walk(name, []);
}
