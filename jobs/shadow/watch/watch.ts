// A watch as it is stored: what was asked, all that one cycle hands to the next, and when it ends.

import * as z from "zod";
import { MODEL_AGENTS } from "../../../src/agents/registry.ts";
import { MINUTE_MS } from "../../../src/base/duration.ts";
import { EXIT } from "../../../src/base/errors.ts";
import { asObject, type Immutable } from "../../../src/base/json.ts";
import type { WorkContext } from "../../../src/context.ts";
import { bootId, bootTimeMs } from "../../../src/os/process-identity.ts";
import type { StateFormat } from "../../../src/os/versioned.ts";
import { isSessionExcluded } from "../../../src/seq/locate.ts";
import { ACTIVITIES, type Poll, STATES } from "../../../src/seq/poll.ts";
import { positionSchema, targetSchema } from "../../../src/seq/position.ts";
import { DEFAULTS, MODES, UNTIL } from "../request.ts";

const RESTORE_GRACE_MS = 15 * MINUTE_MS;

/** Why a watch can end, and what each ending means. */
export const ENDINGS = {
  stopped: { because: "watched session stopped", exitCode: EXIT.ok },
  idle: { because: "watched session is idle", exitCode: EXIT.ok },
  cancelled: { because: "the watch was cancelled", exitCode: EXIT.ok },
  "max-duration": { because: "--max-duration was reached", exitCode: EXIT.boundReached },
  "max-cycles": { because: "--max-cycles was reached", exitCode: EXIT.boundReached },
  unknown: { because: "the state was unknown twice in a row", exitCode: EXIT.stateUnknown },
};
type EndReason = keyof typeof ENDINGS;

/** What the user asked for, with the defaults filled in. */
export const termsSchema = z.object({
  mode: z.enum(MODES).default("propose"),
  model: z.enum(MODEL_AGENTS).optional(),
  objective: z.string().optional(),
  includeWorkers: z.boolean(),
  rawExcerpts: z.boolean().default(false),
  until: z.enum(UNTIL).default("stopped"),
  intervalMs: z.number().optional(),
  maxDurationMs: z.number().default(DEFAULTS.maxDurationMs),
  maxCycles: z.number().optional(),
  maxModelCalls: z.number().default(DEFAULTS.maxModelCalls),
  keepPolling: z.boolean().default(false),
  validate: z.string().optional(),
  action: z.string().optional(),
});

/** What the rules remember between cycles. */
const memorySchema = z.object({
  /** How the skill's text reached the session: loaded by the client, or read as a file. */
  seen: z.enum(["activated", "read"]).optional(),
  /** A turn, not yet ended, whose prompt asked for the skill. */
  askedInTurn: z.number().optional(),
  /** The id of the latest call that reads the skill's file. */
  reading: z.string().optional(),
  /** Failures in a row, by the call's fingerprint. */
  failures: z.record(z.string(), z.number()),
  /** The time of the session's latest prompt or tool result, either of which ends a wait for approval. */
  answeredMs: z.number().optional(),
  /** When a wait for approval was last reported. */
  waitReportedMs: z.number().optional(),
  /** When the session was last seen to change its activity. */
  activityChangedMs: z.number().optional(),
  /** The present silence has been reported. */
  stalled: z.boolean().optional(),
  /** The gaps in seq that have been reported. */
  gaps: z.array(z.string()),
});

const tallySchema = z.array(z.object({ name: z.string(), count: z.number(), latest: z.string() }));

const watchSchema = z.object({
  key: z.string(),
  /** Who runs its cycles: the `shadow` command, any `shadow` job, or the job that declares it. */
  driver: z.enum(["command", "detached", "config"]),
  target: targetSchema,
  skill: z.object({
    /** Its folder's name. */
    name: z.string(),
    /** The name in its front matter, which clients may use instead. */
    alias: z.string().optional(),
    dir: z.string(),
    protected: z.boolean(),
    /** It may be loaded only when the user asks for it. */
    explicitOnly: z.boolean(),
  }),
  terms: termsSchema,
  /** What the bounds measure. It starts afresh when the user starts the watch again; the cursor does not. */
  run: z.object({ startedMs: z.number(), bootId: z.string(), cycles: z.number(), modelCalls: z.number() }),
  lastPoll: z.object({ atMs: z.number(), job: z.string().optional() }).optional(),
  ending: z.object({ reason: z.enum(Object.keys(ENDINGS) as EndReason[]), atMs: z.number() }).optional(),
  cycle: z.number(),
  /** Absent before the first cycle. */
  state: z.enum(STATES).optional(),
  activity: z.enum(ACTIVITIES).optional(),
  unknownStreak: z.number(),
  lastFinding: z.string().optional(),
  position: positionSchema.optional(),
  /** How far the model has read. Its evidence is read again from here, so that none need be stored. */
  judged: positionSchema.optional(),
  hasUnjudged: z.boolean(),
  memory: memorySchema,
  findings: tallySchema,
  actions: tallySchema,
  /** Hashes of the `--action` commands that have run. */
  actionsRun: z.array(z.string()),
  /** Something has been reported that no note in the vault covers yet. */
  noteDue: z.boolean(),
});

export const WATCH_FORMAT: StateFormat<Watch> = {
  migrations: [
    // Version 1 stored the whole cursor, though all but these two fields follow from the position.
    (watch) => {
      const { last_seen_session_state: state, last_reported_finding: finding } = asObject(watch.cursor);
      return { ...watch, state, lastFinding: finding ?? undefined };
    },
  ],
  check: (stored) => watchSchema.safeParse(stored).data,
};

/** Only a `WatchOwner` moves a watch on. */
export type Watch = Immutable<z.infer<typeof watchSchema>>;
export type Terms = Watch["terms"];
export type Memory = z.infer<typeof memorySchema>;
export type Tally = Watch["findings"];

/** A path that matched no session is cut to its last part, since its folders may be private. */
export function sessionLabel({ target, position }: Watch): string {
  return position?.sessionId ?? target.id ?? (target.query.split("/").at(-1) || "unknown");
}

/** True if the config's `exclude` keeps the session from the vault, models and notifications. */
export function isPrivate({ position, target }: Watch, context: WorkContext): boolean {
  // A session that exists but was never read may have worked anywhere.
  if (!position) return target.id !== undefined && context.settings.exclude.length > 0;
  return isSessionExcluded(position.sessionId, position.directories, context);
}

/** Call it once the watch has counted this poll. With `once`, the bounds on time and cycles do not apply. */
export function endReason(watch: Watch, poll: Poll, { once }: { once?: boolean }): EndReason | undefined {
  const { terms, run } = watch;
  const { state, activity } = poll.status;
  if (state === "stopped" && (terms.until !== "workers" || poll.workersRunning === 0)) return "stopped";
  if (activity === "idle" && terms.until === "idle") return "idle";
  if (watch.unknownStreak >= 2 && !terms.keepPolling) return "unknown";
  if (once) return undefined;
  if (remainingMs(watch) <= 0) return "max-duration";
  return run.cycles >= (terms.maxCycles ?? Number.POSITIVE_INFINITY) ? "max-cycles" : undefined;
}

export function remainingMs({ run, terms }: Watch): number {
  return run.startedMs + terms.maxDurationMs - Date.now();
}

/** A reboot stops every session. One that has not run since is given time to be restored. */
export function awaitsRestore(watch: Watch, poll: Poll): boolean {
  const isSoonAfterReboot = watch.run.bootId !== bootId() && Date.now() - bootTimeMs() < RESTORE_GRACE_MS;
  return isSoonAfterReboot && poll.status.state !== "running" && remainingMs(watch) > 0;
}
