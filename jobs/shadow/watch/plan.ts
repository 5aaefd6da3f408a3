// Turns a request into a watch: looks up the session and the skill, and continues a stored cursor.
import path from "node:path";
import { MODEL_AGENTS } from "../../../src/agents/registry.ts";
import { UsageError } from "../../../src/base/errors.ts";
import { shortHash } from "../../../src/base/hash.ts";
import { expandHome } from "../../../src/base/paths.ts";
import { listOf } from "../../../src/base/text.ts";
import { configFolder } from "../../../src/config/config.ts";
import type { Settings, WorkContext } from "../../../src/context.ts";
import { realPath } from "../../../src/os/files.ts";
import { bootId } from "../../../src/os/process-identity.ts";
import { identifySession } from "../../../src/seq/locate.ts";
import type { WatchRequest } from "../request.ts";
import { readContract } from "../skill/contract.ts";
import { findSkillFolder, isProtected } from "../skill/lookup.ts";
import { declaredKey } from "./places.ts";
import { type Terms, termsSchema, type Watch } from "./watch.ts";

/** Gives the watch as if it had never run. An unknown session is no error here: the first cycle reports it. */
export async function planWatch(request: WatchRequest, context: WorkContext, driver: Watch["driver"]): Promise<Watch> {
  const { settings, redact } = context;
  const isDeclared = driver === "config";
  const cwd = isDeclared ? configFolder(settings) : process.cwd();
  const terms = termsOf(request, settings);
  const target = { query: expandHome(request.session.trim(), settings.home), cwd };
  const session = await identifySession(target, { sources: settings.sources, redact, hideTitles: isDeclared });
  const dir = findSkillFolder(request.skill, { settings, cwd, session, skillsRoot: request.skillsRoot });
  const { alias, explicitOnly } = readContract(dir);
  // Each mode has its own cursor, so that `apply` can act on what `propose` has already reported.
  const key = shortHash(JSON.stringify([session?.id ?? target.query, realPath(dir), terms.mode]));
  return {
    key: isDeclared ? declaredKey(settings, request) : key,
    driver,
    target: { ...target, id: session?.id, source: session?.source },
    skill: { name: path.basename(dir), alias, dir, protected: isProtected(dir, alias), explicitOnly },
    terms,
    run: { startedMs: Date.now(), bootId: bootId(), cycles: 0, modelCalls: 0 },
    cycle: 0,
    unknownStreak: 0,
    hasUnjudged: false,
    memory: { failures: {}, gaps: [] },
    findings: [],
    actions: [],
    actionsRun: [],
    noteDue: false,
  };
}

/** The planned watch, with the cursor and the memory of the stored one. */
export function continueWatch(planned: Watch, stored: Watch | undefined): Watch {
  if (!stored) return planned;
  const { driver, target, skill, terms, run } = planned;
  const unknownStreak = stored.ending ? 0 : stored.unknownStreak;
  return { ...withTerms(stored, terms), driver, target, skill, run, unknownStreak, ending: undefined };
}

export function withTerms(stored: Watch, terms: Terms): Watch {
  // Findings that were tallied with excerpts must not reach a summary that allows none.
  const tallies = stored.terms.rawExcerpts && !terms.rawExcerpts ? { findings: [], actions: [] } : {};
  return { ...stored, terms, ...tallies };
}

export function termsOf(request: WatchRequest, settings: Settings): Terms {
  const includeWorkers = request.includeWorkers === true || request.until === "workers";
  const durations = { intervalMs: request.interval, maxDurationMs: request.maxDuration };
  const terms = termsSchema.parse({ ...request, ...durations, includeWorkers });
  const { mode, model, validate, action } = terms;
  if (mode === "apply" && !model && !settings.model) {
    const flags = MODEL_AGENTS.map((name) => `--model ${name}`);
    throw new UsageError(`Apply mode needs a model. Add ${listOf(flags, "or")}, or set \`model\` in the config.`);
  }
  if (mode !== "apply" && (validate !== undefined || action !== undefined)) {
    throw new UsageError(`--validate and --action never run in ${mode} mode. Add --mode apply, or leave them out.`);
  }
  return terms;
}

/** `--model` wins over the config, but keeps the config's choice among that agent's models. */
export function modelOf({ model }: Terms, settings: Settings): Settings["model"] {
  const configured = settings.model;
  if (!model || (configured && "via" in configured && configured.via === model)) return configured;
  return { via: model };
}
