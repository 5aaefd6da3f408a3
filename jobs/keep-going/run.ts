// Tells stopped agents to go on. Each prompt is recorded before it is sent, so a crash can lose one but never repeat it.
import { agentOf } from "../../src/agents/registry.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { describeOrRethrow, Failure, ifReadable, tolerate } from "../../src/base/errors.ts";
import { createSessionExcluder } from "../../src/catalog/exclude.ts";
import { openLiveCatalog } from "../../src/catalog/live.ts";
import {
  clockTime,
  describeSession,
  NUDGES_FORMAT,
  type Nudges,
  nudgesFile,
  planNudge,
} from "../../src/catalog/stopped.ts";
import type { Settings, WorkContext } from "../../src/context.ts";
import type { JobResult, LookContext, Quiet, RunContext } from "../../src/job.ts";
import { sendPrompt, whyRefused, whyUnreachable } from "../../src/live/send.ts";
import { findLiveSessions, type LiveSession } from "../../src/live/sessions.ts";
import { statusOf } from "../../src/live/status.ts";
import { resourceLockFolder, withLock } from "../../src/os/lock.ts";
import { peekState, readState, writeState } from "../../src/os/versioned.ts";
import { redactorOf } from "../../src/redact/redactor.ts";
import { isPaused } from "../../src/runner/pause.ts";
import type { Nudging } from "./options.ts";

/** Longer than any limit lasts. Older stops are forgotten, and left alone from then on. */
const KEEP_MS = 40 * DAY_MS;

type Finder = Pick<WorkContext, "settings" | "redact" | "dryRun"> & Partial<Pick<LookContext, "surveyor" | "log">>;

export async function lookForDue(context: LookContext, options: Nudging): Promise<Quiet | undefined> {
  const nudges = peekState(nudgesFile(context.settings), NUDGES_FORMAT);
  if (!nudges) return undefined;
  for (const plan of await findPlans(context, nudges, options)) {
    if (plan.dueMs <= Date.now() && !(plan.wasRefused && (await whyRefused(plan.live, plan.stop)))) return undefined;
  }
  return {};
}

export function keepGoing(context: RunContext, options: Nudging): Promise<JobResult> {
  const work = () => nudgeDue(context, options);
  return context.dryRun ? work() : withLock(resourceLockFolder(nudgesFile(context.settings)), context, work);
}

async function nudgeDue(context: RunContext, options: Nudging): Promise<JobResult> {
  const { settings, dryRun, log } = context;
  const stored = readState(nudgesFile(settings), NUDGES_FORMAT, { warn: log.warn, readOnly: dryRun });
  const sinceMs = Math.max(Math.min(stored?.sinceMs ?? Date.now(), Date.now()), Date.now() - KEEP_MS);
  const recent = Object.entries(stored?.sessions ?? {}).filter(([, { stopMs }]) => stopMs >= sinceMs);
  const nudges = { sinceMs, sessions: Object.fromEntries(recent) };
  const save = () => dryRun || writeState(nudgesFile(settings), NUDGES_FORMAT, nudges);
  if (!stored) save();

  const plans = await findPlans(context, nudges, options);
  const due = plans.filter(({ dueMs }) => dueMs <= Date.now());
  const [done, problems]: [string[], string[]] = [[], []];
  // Together, so that no session is judged by what it was doing before another's long wait.
  const attempts = due.map(async ({ ref, live, stop, facts, attempt, name, wasRefused }) => {
    const refusal = await whyRefused(live, stop);
    if (refusal && wasRefused) return;
    const times = refusal ? attempt - 1 : attempt;
    nudges.sessions[ref.id] = { stopMs: stop.atMs ?? 0, promptedMs: facts.promptedMs, times, wasRefused: !!refusal };
    save();
    try {
      if (!refusal) await sendPrompt(context, { ref, live }, options.text);
    } catch (error) {
      return void problems.push(`${name} did not go on. ${describeOrRethrow(error)}`);
    }
    const cause = `${stop.by === "limit" ? "its limit" : "an API error"} (${attempt} of ${options.maxTimes})`;
    const told = `${dryRun ? "would be" : "was"} told "${options.text}" after ${cause}`;
    const news = `${name} ${refusal ? `was not told to go on: ${refusal}` : told}`;
    done.push(news);
    await context.notify("attention", news);
  });
  await Promise.all(attempts);
  if (problems.length > 0) throw new Failure([...problems, ...done].join("; "));
  if (done.length > 0) return { summary: done.join("; ") };
  return { summary: describePlans(plans).join("; ") || "No agent is waiting to go on", unchanged: true };
}

export async function listPlans(settings: Settings, options: Nudging): Promise<string[]> {
  if (!settings.keepGoing || isPaused({ settings, warn() {} }, settings.keepGoing)) return [];
  const nudges = ifReadable(() => peekState(nudgesFile(settings), NUDGES_FORMAT));
  const context = { settings, redact: redactorOf(settings), dryRun: true };
  return nudges ? describePlans(await findPlans(context, nudges, options)) : [];
}

/** The live sessions that are to go on, now or later. */
async function findPlans(context: Finder, nudges: Nudges, { maxTimes }: Nudging) {
  const { settings, redact, surveyor, log } = context;
  const holders = await findLiveSessions(settings.sources, surveyor);
  const resting = [...holders.values()].filter(
    (live) => agentOf(live).clients.channel && !live.headless && (live.activity ?? "idle") === "idle",
  );
  if (resting.length === 0) return [];
  const catalog = openLiveCatalog(context, holders);
  const planFor = (live: LiveSession) => {
    const ref = catalog.byId(live.sessionId);
    if (!ref) return [];
    const { facts, title } = catalog.describe(ref);
    const { stop } = statusOf({ ref, holders }, facts);
    const plan = stop && !facts.worker && planNudge({ live, facts, stop }, nudges, maxTimes);
    if (!plan || createSessionExcluder(catalog, settings.exclude)(ref, facts)) return [];
    const last = nudges.sessions[ref.id];
    const name = describeSession(live, { facts, title }, redact);
    return { ...plan, ref, live, facts, stop, name, wasRefused: last?.wasRefused && last.stopMs === stop.atMs };
  };
  // One transcript that cannot be read must not keep the others stopped.
  const warn = (reason: string) => log?.warn(`A live session was skipped: ${reason}`);
  return resting.flatMap((live) => tolerate(() => planFor(live), warn) ?? []);
}

function describePlans(plans: Awaited<ReturnType<typeof findPlans>>): string[] {
  return plans
    .filter(({ live, wasRefused }) => !wasRefused && !whyUnreachable(live))
    .map(({ name, dueMs }) => `${name} will be told to go on at ${clockTime(dueMs)}, if it has not by then`);
}
