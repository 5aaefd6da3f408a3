// One prompt, whether a job, the queue or the command line asks for it.

import path from "node:path";
import type { Headless, HeadlessOutcome } from "../../src/agents/agent.ts";
import { agentOf } from "../../src/agents/registry.ts";
import { bringBack } from "../../src/archive/put-back.ts";
import { formatDuration, MINUTE_MS } from "../../src/base/duration.ts";
import { describeError, Failure, ifReadable, isExpected, PartialFailure } from "../../src/base/errors.ts";
import { asObject, asString } from "../../src/base/json.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { oneLine } from "../../src/base/text.ts";
import { describeTime } from "../../src/base/time.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { parseSchedule } from "../../src/config/cron.ts";
import type { Settings, WorkContext } from "../../src/context.ts";
import type { JobResult, RunContext } from "../../src/job.ts";
import { sendPrompt } from "../../src/live/send.ts";
import { trySaveNamed } from "../../src/notes/save-named.ts";
import { afterAwake } from "../../src/os/awake-timer.ts";
import { exec } from "../../src/os/exec.ts";
import { whileAwake } from "../../src/os/power.ts";
import { forSession } from "../../src/redact/redactor.ts";
import type { RunRecord } from "../../src/runner/job-state.ts";
import { timesSince } from "../../src/runner/runner.ts";
import { heardBy } from "../../src/sessions/secrets.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import type { Stop } from "../../src/sessions/stop.ts";
import { readFacts } from "../../src/sessions/store.ts";
import { QuotingFailure, runClient } from "./client.ts";
import { keepUncommitted } from "./git/kept-copy.ts";
import { openWorktree, recoverWorktrees } from "./git/worktree.ts";
import { gatherContext, readPrompt } from "./input.ts";
import type { PromptSettings } from "./options.ts";
import { cancel, enqueue, listQueue, type Task } from "./queue/store.ts";
import { describePlan, findTarget, type Target } from "./target.ts";
import { firstLine, headline, sentences } from "./wording.ts";

/** A run that is stopped has only seconds before it is killed. */
const LAST_SAVE_MS = 1000;
/** The server's clock may be behind ours. */
export const AFTER_RESET_MS = MINUTE_MS;
const GO_ON = "You were stopped by a usage limit or an API error. Go on from where you were.";
const MAX_TIMES = 3;
const FIRST_WAIT_MS = 5 * MINUTE_MS;

export const stopOf = (ref: SessionRef | undefined) => ref && ifReadable(() => readFacts(ref).stop);

export async function runPromptJob(context: RunContext, options: PromptSettings): Promise<JobResult> {
  const { schedule, timezone, timeoutMs = 0, followers } = context.timing ?? {};
  const nextSlotMs = schedule ? parseSchedule(schedule, timezone).nextAfter(Date.now()) : undefined;
  const ownSession = asString(asObject(context.previous?.state).sessionId);
  const task = { job: context.name, options, timeoutMs, nextSlotMs, followers, ownSession };
  const { summary = "", unchanged, state = context.previous?.state } = await runTask(context, task);
  const isUnheard = options.notify && !unchanged && !context.dryRun && !(await context.notify("prompt", summary));
  const unheard = isUnheard ? " (The notice reached nobody. See: agentcron doctor --notify)" : "";
  return { summary: summary + unheard, unchanged, state };
}

/** Times a prompt that is not a whole job, as the runner would, and gives a record of it however it ends. */
export async function runTimed(context: WorkContext, task: Task, trigger: RunRecord["trigger"]): Promise<RunRecord> {
  const startMs = Date.now();
  const limit = new AbortController();
  const reason = new Failure(`Timed out after ${formatDuration(task.timeoutMs)}`);
  const cancelTimer = afterAwake(task.timeoutMs, () => limit.abort(reason));
  const ending = await runTask({ ...context, signal: AbortSignal.any([context.signal, limit.signal]) }, task).then(
    ({ summary = "", unchanged }) => ({ status: unchanged ? "unchanged" : "ok", summary }) as const,
    (error) => ({ status: "failed", summary: describeError(error) }) as const,
  );
  cancelTimer();
  const summary = oneLine(context.redact(ending.summary));
  return { job: task.job ?? "prompt", trigger, ...timesSince(startMs), ...ending, summary };
}

async function runTask(work: WorkContext, task: Task): Promise<JobResult> {
  const context = { ...work, redact: forSession(work.redact) };
  const { options, cutOff } = task;
  const target = await findTarget(context, task);
  const { ref, holder } = target;
  const text = readPrompt(options);
  // The client's complaint may repeat a secret from the prompt.
  context.redact(text);
  if (cutOff && (holder || !stopOf(ref)))
    return { unchanged: true, summary: `Session ${ref?.id} has been taken up by someone else.` };
  if (holder && options.worktree) throw new Failure(`Session ${ref?.id} is live, so it cannot move to a worktree.`);
  if (context.dryRun) {
    if (ref && holder) await sendPrompt(context, { ref, live: holder }, text);
    const question = target.isExcluded ? "" : `: ${firstLine(text, context.redact)}`;
    return { summary: `Would ask ${describePlan(target, options)}${question}` };
  }
  return whileAwake(async () => {
    const data = options.context && (await gatherContext(context, options.context, target.cwd));
    if (options.context && !data) return { unchanged: true, summary: "The context command printed nothing." };
    const { asData = (same: string) => same } = agentOf(target).headless as Headless;
    const input = data ? `${text}\n\n${asData(data)}` : text;
    if (!ref || !holder) return runHeadless(context, task, { ...target, input });
    const result = await sendPrompt(context, { ref, live: holder }, input).catch((error) => {
      // It may still arrive, so a retry must not send it again.
      throw new PartialFailure(describeError(error), { sessionId: task.ownSession });
    });
    const live = `${agentOf(ref).label}'s live session ${ref.id}`;
    return { summary: result === "queued" ? `Sent to ${live}, which is busy.` : `Delivered to ${live}.` };
  });
}

async function runHeadless(context: WorkContext, task: Task, target: Target & { input: string }): Promise<JobResult> {
  const { settings, redact, log, signal } = context;
  const { job, options } = task;
  if (target.ref) {
    // The session's client may have deleted it, or put it away.
    bringBack(context, target.ref, target.dir);
    const first = agentOf(target).beforeResume?.(target.ref);
    if (first) await exec(first, { signal });
  }
  // A new run of a job takes the place of the one that waits to go on.
  for (const { id, cutOff, job: owner } of listQueue(settings))
    if (cutOff && owner === job && job) cancel(settings, id);
  await recoverWorktrees(context);
  const { allow, args } = options;
  const place = options.worktree && (await openWorktree(context, task, target.cwd));
  const close = place?.close ?? (allow === "edit" && (await keepUncommitted(context, target.cwd, !target.isExcluded)));
  const outcome: HeadlessOutcome = { denied: 0 };
  const request = { ...target, ...place, name: job, allow, args };
  const failure = await runClient(context, request, outcome).catch((error: Error) => error);

  const { sessionId } = outcome;
  // Unless the client names an error, a stop in the transcript is an earlier turn's.
  const stop = outcome.error && !signal.aborted ? stopOf(openCatalog(context).byId(sessionId)) : undefined;
  const rest = {
    ...task,
    options: { ...options, agent: target.agent, cwd: target.cwd, text: GO_ON, file: undefined, context: undefined },
    ownSession: sessionId,
    cutOff: { times: (task.cutOff?.times ?? 0) + 1, worktreeId: place?.worktreeId },
  };
  const goingOn = stop?.isPassing ? planGoingOn(settings, rest, stop) : undefined;
  const changes = close && (await close(goingOn?.isQueued).catch((error: Error) => error));
  const fix = sessionId && `Fix that, then run: agentcron save ${sessionId}`;
  const explain = (cause: unknown) => new Error(sentences(describeError(cause), fix));
  const note = target.isExcluded ? undefined : await saveNote(context, task, sessionId).catch(explain);

  const state = { sessionId };
  const noShell = outcome.hasNoShell && "It had no shell, because its client's sandbox does not work here.";
  const work = [changes instanceof Error ? changes.message : changes, noShell];
  if (failure) {
    if (!isExpected(failure)) throw failure;
    if (note instanceof Error && sessionId) log.warn(`The note was not saved. ${note.message}`);
    else if (typeof note === "string") log.info(`Saved the session as ${note}`);
    const cause = !note && failure instanceof QuotingFailure ? failure.withoutQuote : describeError(failure);
    const message = sentences(redact(cause), goingOn?.said, ...work);
    throw goingOn ? new PartialFailure(message, state) : new Failure(message);
  }
  if (note instanceof Error) {
    // A retry would pay for the work again.
    const unsaved = `${agentOf(target).label} finished, but the note was not saved.`;
    throw new PartialFailure(sentences(unsaved, ...work, note.message), state);
  }
  // Even without `notify` the summary can be sent, in the notice of a recovery.
  const reply = headline(note ? outcome : { ...outcome, reply: "Finished" }, redact);
  const saved = note ?? `Session ${sessionId} is excluded, so it has no note.`;
  const summary = [reply, ...work, saved].filter(Boolean).join(" ");
  if (changes instanceof Error) throw new PartialFailure(summary, state);
  return { summary, state };
}

/** Queues the `rest` of a run that a usage limit or a passing API error has stopped. */
function planGoingOn(settings: Settings, rest: Task & Required<Pick<Task, "cutOff">>, { resetsMs }: Stop) {
  const { times } = rest.cutOff;
  const resetMs = resetsMs && Math.max(resetsMs, Date.now()) + AFTER_RESET_MS;
  const atMs = resetMs || Date.now() + FIRST_WAIT_MS * 2 ** (times - 1);
  const obstacle =
    (times > MAX_TIMES && `it has already gone on ${MAX_TIMES} times`) ||
    (atMs >= (rest.nextSlotMs ?? Number.POSITIVE_INFINITY) && "the job's next run comes first") ||
    (!settings.hasQueue && "the queue job is off");
  if (obstacle) return { isQueued: false, said: `It will not go on, because ${obstacle}.` };
  return { isQueued: true, said: `It goes on at ${describeTime(atMs)}, queued as ${enqueue(settings, rest, atMs)}.` };
}

/** Gives the note's path, or undefined if the session is excluded. */
async function saveNote(context: WorkContext, { job, options }: Task, sessionId: string | undefined) {
  const { vault, home } = context.settings;
  if (!sessionId) throw new Failure("It named no session.");
  const ref = openCatalog(context).byId(sessionId);
  if (!ref) throw new Failure(`Session ${sessionId} is in none of the config's sources.`);
  // The summary quotes the reply, which may repeat a secret from anywhere in the session.
  readFacts(heardBy(context.redact, ref));
  const signal = context.signal.aborted ? AbortSignal.timeout(LAST_SAVE_MS) : context.signal;
  const isJobsOwn = !options.session || options.session === "previous";
  const saved = await trySaveNamed({ ...context, signal }, ref, { job: isJobsOwn ? job : undefined });
  if (saved.status !== "skipped") return abbreviateHome(path.join(vault, saved.note.main.file.path), home);
  if (saved.reason === "excluded") return undefined;
  throw new Failure(`Session ${sessionId} was skipped: ${saved.reason}.`);
}
