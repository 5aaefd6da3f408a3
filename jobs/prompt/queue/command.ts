// `agentcron prompt`: one run now or later, and the list of those that wait.

import { agentOf } from "../../../src/agents/registry.ts";
import { DAY_MS, DURATION_EXAMPLES, HOUR_MS, parseDuration } from "../../../src/base/duration.ts";
import { Failure, UsageError } from "../../../src/base/errors.ts";
import { abbreviateHome } from "../../../src/base/paths.ts";
import { formatTable } from "../../../src/base/table.ts";
import { describeTime, isoTime, parseLaterTime } from "../../../src/base/time.ts";
import { openCatalog } from "../../../src/catalog/catalog.ts";
import { findSession, newestSessionIn } from "../../../src/catalog/find.ts";
import { print, printJson } from "../../../src/cli/terminal.ts";
import { OWN_NAME } from "../../../src/config/config.ts";
import { createFields } from "../../../src/config/fields.ts";
import type { WorkContext } from "../../../src/context.ts";
import type { CommandContext } from "../../../src/job.ts";
import { whyUnreachable } from "../../../src/live/send.ts";
import { readTextStream, statIfPresent, workingDirectory } from "../../../src/os/files.ts";
import { withLock } from "../../../src/os/lock.ts";
import { forSession } from "../../../src/redact/redactor.ts";
import { addRun } from "../../../src/runner/job-state.ts";
import { jobPath } from "../../../src/runner/runner.ts";
import { findCheckout } from "../git/repository.ts";
import { recoverWorktrees } from "../git/worktree.ts";
import { promptOptions } from "../options.ts";
import { AFTER_RESET_MS, runTimed, stopOf } from "../run.ts";
import { describePlan, findTarget, type Target } from "../target.ts";
import { firstLine } from "../wording.ts";
import { cancel, type Entry, enqueue, listQueue, type Task } from "./store.ts";

type PromptFlags = Partial<
  Record<"at" | "agent" | "cwd" | "allow" | "context" | "session" | "timeout" | "cancel", string> &
    Record<"worktree" | "list" | "json", boolean>
>;

const MAX_TIMEOUT_MS = 12 * HOUR_MS;
const LONGEST_LIMIT_MS = 7 * DAY_MS;

export async function promptCommand(context: CommandContext, text: string | undefined, flags: PromptFlags) {
  const { settings, dryRun, log } = context;
  if ([text, flags.list, flags.cancel].filter((given) => given !== undefined).length !== 1)
    throw new UsageError("Give either a prompt, or --list, or --cancel ID. With - the prompt is read from stdin.");
  if (flags.cancel !== undefined) return cancelEntry(context, flags.cancel, flags);
  if (text === undefined) return showQueue(context, listQueue(settings, { warn: log.warn, readOnly: true }), flags);

  const task = await readTask(context, text === "-" ? await readInput() : text, flags);
  const target = await findTarget(context, task);
  const obstacle = target.holder && !target.holder.headless && whyUnreachable(target.holder);
  if (obstacle) throw new UsageError(`No prompt can be sent to that session: ${obstacle}.`);
  if (!target.holder && !statIfPresent(target.cwd)?.isDirectory())
    throw new UsageError(`There is no folder ${target.cwd}.`);
  if (flags.worktree && !(await findCheckout(target.cwd)))
    throw new UsageError(`--worktree needs git, and ${target.cwd} is in no repository.`);
  if (flags.at === undefined) return runNow(context, task, flags);
  const atMs = flags.at.trim().toLowerCase() === "reset" ? findReset(context, target) : readTime(flags.at);
  const queued = { ...task, options: { ...task.options, agent: target.agent, cwd: target.cwd } };
  const id = dryRun ? "" : enqueue(settings, queued, atMs);
  const plan = describePlan({ ...target, cwd: abbreviateHome(target.cwd, settings.home) }, task.options);
  if (flags.json) showQueue(context, [{ ...queued, id, atMs, isStarted: false }], flags);
  else print(`${dryRun ? "Would queue it" : `Queued ${id}`} for ${describeTime(atMs)}: ${plan}.`);
  if (context.isScheduled("queue")) return;
  const fix = settings.hasQueue
    ? "See: agentcron status, or run: agentcron install"
    : "Add a job of the type queue to the config, with a schedule.";
  log.warn(`No timer or daemon is running the queue job, so nothing will start this prompt. ${fix}`);
}

async function runNow(context: WorkContext, task: Task, { json }: PromptFlags): Promise<void> {
  const { settings, dryRun, log } = context;
  log.info(`Prompt started in ${task.options.cwd ?? `session ${task.options.session}`}`);
  const record = await runTimed(context, task, "manual");
  const { status, summary } = record;
  if (!dryRun) await withLock(jobPath(settings, OWN_NAME, "lock"), {}, () => addRun(context, OWN_NAME, record));
  if (status === "failed") throw new Failure(summary);
  return json ? printJson([{ status, summary }]) : print(summary);
}

const readInput = async () => (await readTextStream(process.stdin, "prompt")).replace(/\r\n?/g, "\n");

/** A pane or a title may mean another session later, so the id is taken now. */
async function readTask(context: WorkContext, text: string, flags: PromptFlags): Promise<Task> {
  const { allow, worktree, context: command, timeout = "" } = flags;
  const here = workingDirectory();
  const catalog = openCatalog(context, true);
  const ref = flags.session === undefined ? undefined : await findSession(catalog, flags.session, here);
  if (flags.session !== undefined && !ref)
    throw new UsageError(`No session matches "${flags.session}". See: agentcron sessions`);
  // Relative paths start at the config's folder, which for flags is the working directory.
  const fields = createFields({ configFile: `${here}/flags`, home: context.settings.home });
  const cwd = fields.path.safeParse(flags.cwd).data ?? flags.cwd ?? (ref ? undefined : here);
  const agent = flags.agent ?? (ref ?? newestSessionIn(catalog, cwd ?? here))?.agent;
  if (!agent) throw new UsageError(`No agent has worked in ${cwd} yet, so name one with --agent.`);
  const given = { text, agent, cwd, allow, worktree, context: command, session: ref?.id };
  const parsed = promptOptions(fields).safeParse(given);
  if (!parsed.success)
    throw new UsageError(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("\n"));
  const timeoutMs = parseDuration(timeout);
  if (!timeoutMs || timeoutMs > MAX_TIMEOUT_MS)
    throw new UsageError(`--timeout takes a duration of up to 12h, written like ${DURATION_EXAMPLES}.`);
  return { options: parsed.data, timeoutMs };
}

function readTime(text: string): number {
  const atMs = parseLaterTime(text);
  const forms = '03:00, 3am, "tomorrow 9:30", "2027-01-05 03:00", 90m or reset';
  if (atMs === undefined)
    throw new UsageError(`--at "${text}" is not a clear time that exists. Write it like ${forms}.`);
  if (atMs < Date.now() - 1000) throw new UsageError(`--at ${describeTime(atMs)} is in the past.`);
  return atMs;
}

/** A limit is the account's, so any of the agent's sessions can tell when it ends. */
function findReset(context: WorkContext, target: Target): number {
  const { sessions } = openCatalog(context, true).listing;
  const recent = sessions.filter(
    ({ agent, modifiedMs }) => agent === target.agent && Date.now() - modifiedMs < LONGEST_LIMIT_MS,
  );
  for (const ref of [target.ref, ...recent]) {
    const resetMs = stopOf(ref)?.resetsMs;
    if (resetMs && resetMs > Date.now()) return resetMs + AFTER_RESET_MS;
  }
  throw new UsageError(`No session of ${agentOf(target).label} shows a limit that has yet to reset. Give --at a time.`);
}

async function cancelEntry(context: WorkContext, id: string, flags: PromptFlags): Promise<void> {
  const entry = listQueue(context.settings).find((one) => one.id === id.trim());
  if (!entry) throw new UsageError(`No prompt "${id}" is queued. See: agentcron prompt --list`);
  if (entry.isStarted || !(context.dryRun || cancel(context.settings, entry.id)))
    throw new UsageError(`${id} has already started.`);
  if (flags.json) showQueue(context, [entry], flags);
  else print(`${context.dryRun ? "Would cancel" : "Cancelled"} ${entry.id}.`);
  if (!context.dryRun) await recoverWorktrees(context);
}

function showQueue({ settings, redact }: WorkContext, entries: Entry[], { json }: PromptFlags): void {
  const rows = entries.map(({ id, atMs, isStarted, ownSession, options }) => {
    const { agent = "", cwd = "", session = null } = options;
    const text = forSession(redact)(options.text ?? "");
    if (json) return { id, at: isoTime(atMs), agent, cwd, session_id: ownSession ?? session, text };
    const when = isStarted ? "started" : describeTime(atMs);
    return [id, when, agent, abbreviateHome(cwd, settings.home), firstLine(text, redact)];
  });
  if (json) printJson(rows);
  else print(formatTable(rows as string[][]).join("\n") || "No prompt is queued.");
}
