// Turns a request into a watch: looks up the session and the skill, and continues a stored cursor.

import path from "node:path";
import { MODEL_AGENTS } from "../../../src/agents/registry.ts";
import { UsageError } from "../../../src/base/errors.ts";
import { shortHash } from "../../../src/base/hash.ts";
import { expandHome } from "../../../src/base/paths.ts";
import type { Settings } from "../../../src/job.ts";
import { realPath } from "../../../src/os/files.ts";
import { bootId } from "../../../src/os/process-identity.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";
import { identifySession } from "../../../src/seq/locate.ts";
import { DEFAULT_MAX_DURATION_MS, DEFAULT_MAX_MODEL_CALLS, type WatchRequest } from "../request.ts";
import { type Contract, readContract } from "../skill/contract.ts";
import { findSkillFolder, isProtected } from "../skill/lookup.ts";
import type { Terms, Watch } from "./watch.ts";

export interface Plan {
  /** As it would be if it had never run. */
  watch: Watch;
  contract: Contract;
}

/** An unknown session is no error here: the first cycle reports it. */
export async function planWatch(
  request: WatchRequest,
  settings: Settings,
  { cwd = process.cwd(), showTitle = createRedactor(settings.redact) } = {},
): Promise<Plan> {
  const terms = termsOf(request, settings);
  const target = { query: expandHome(request.session.trim(), settings.home), cwd };
  const session = await identifySession(target, settings.sources, showTitle);
  const dir = findSkillFolder(request.skill, { settings, cwd, session, skillsRoot: request.skillsRoot });
  const contract = readContract(dir);
  const { alias, explicitOnly } = contract;
  const watch: Watch = {
    // Each mode has its own cursor, so that `apply` can act on what `propose` has already reported.
    key: shortHash(JSON.stringify([session?.id ?? target.query, realPath(dir), terms.mode])),
    driver: "command",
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
  return { watch, contract };
}

/** The planned watch, with the cursor and the memory of the stored one. */
export function continueWatch(planned: Watch, stored: Watch | undefined): Watch {
  if (!stored) return planned;
  const { driver, target, skill, terms, run } = planned;
  const unknownStreak = stored.ending ? 0 : stored.unknownStreak;
  return { ...withTerms(stored, terms), driver, target, skill, run, unknownStreak, ending: undefined };
}

export function withTerms(stored: Watch, terms: Terms): Watch {
  // What was tallied with excerpts must not reach a summary that allows none.
  const tallies = stored.terms.rawExcerpts && !terms.rawExcerpts ? { findings: [], actions: [] } : {};
  return { ...stored, terms, ...tallies };
}

export function termsOf(request: WatchRequest, settings: Settings): Terms {
  const { mode = "propose", until = "stopped", model, objective, maxCycles, validate, action } = request;
  if (mode === "apply" && !model && !settings.model) {
    throw new UsageError(
      `Apply mode needs a model. Add ${MODEL_AGENTS.map((name) => `--model ${name}`).join(" or ")}, or set \`model\` in the config.`,
    );
  }
  if (mode !== "apply" && (validate !== undefined || action !== undefined)) {
    throw new UsageError(`--validate and --action never run in ${mode} mode. Add --mode apply, or leave them out.`);
  }
  return {
    mode,
    model,
    objective,
    includeWorkers: request.includeWorkers === true || until === "workers",
    rawExcerpts: request.rawExcerpts ?? false,
    until,
    intervalMs: request.interval,
    maxDurationMs: request.maxDuration ?? DEFAULT_MAX_DURATION_MS,
    maxCycles,
    maxModelCalls: request.maxModelCalls ?? DEFAULT_MAX_MODEL_CALLS,
    keepPolling: request.keepPolling ?? false,
    validate,
    action,
  };
}

/** `--model` wins over the config, but keeps the config's choice among that agent's models. */
export function modelOf({ model }: Terms, settings: Settings): Settings["model"] {
  const configured = settings.model;
  if (!model || (configured && "via" in configured && configured.via === model)) return configured;
  return { via: model };
}
