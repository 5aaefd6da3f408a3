// The process of one attempt. It only does the work: its supervisor holds the lock, the clock, the log and the history.

import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { format } from "node:util";
import { describeError, Failure, isExpected, PartialFailure } from "../base/errors.ts";
import { asObject, asString } from "../base/json.ts";
import { uptimeMs } from "../base/time.ts";
import { type App, typeOf } from "../config/config.ts";
import type { JobResult, RunContext } from "../job.ts";
import { extendLock } from "../os/lock.ts";
import type { LogLevel } from "../os/log.ts";
import { CHANNEL_DESCRIPTOR, observeGroups } from "../os/process-group.ts";
import { redactorOf } from "../redact/redactor.ts";
import { notify } from "./notify.ts";
import type { WorkerEnding, WorkerMessage, WorkOrder } from "./protocol.ts";

const MAX_STATE_BYTES = 1024 * 1024;
const MAX_TEXT_LENGTH = 64 * 1024;
const PROGRESS_EVERY_MS = 100;

/** A custom job may end without awaiting the notices that it sent. */
const deliveries: Promise<boolean>[] = [];

export async function work(app: App): Promise<void> {
  const order: WorkOrder = JSON.parse(fs.readFileSync(0, "utf8"));
  const controller = new AbortController();
  const { signal } = controller;
  process.on("SIGTERM", () => controller.abort(new Failure("Stopped by SIGTERM")));
  const fail = (error: unknown) => {
    if (signal.aborted) {
      const reason = describeError(signal.reason);
      const lastWords = bound(describeError(error).split(reason)[1]);
      return finish({ kind: "interrupted", message: reason + lastWords, lastWords });
    }
    if (!isExpected(error) && error instanceof Error)
      send({ kind: "log", level: "debug", message: bound(error.stack) });
    const partial = error instanceof PartialFailure && { isPartial: true, state: error.state };
    finish({ kind: "failed", message: bound(describeThrown(error)), ...partial });
  };
  process.on("uncaughtException", fail);
  process.on("beforeExit", () => fail(new Failure("The job awaited something that can never happen")));
  const { lockFolder } = order;
  // Should a program survive both this process and its supervisor, the next run must still not start beside it.
  if (lockFolder) observeGroups(({ pid, finished }) => void finished.then(extendLock(lockFolder, pid).release));
  try {
    const context = createContext(order, signal);
    const type = typeOf(order.job, app);
    const result = type
      ? await type.run(context, order.job.options)
      : await (await import("./custom-job.ts")).runCustomJob(context, app);
    // Node reports a promise that was rejected and not awaited only in the next turn, and that is a failure.
    await nextTurn();
    finish({ kind: "done", result: { ...checkResult(result), remark: type && asString(asObject(result).remark) } });
  } catch (error) {
    fail(error);
  }
}

function createContext(order: WorkOrder, signal: AbortSignal): RunContext {
  const { settings, job, trigger, dryRun, previous } = order;
  const logAt =
    (level: LogLevel) =>
    (...parts: unknown[]) =>
      send({ kind: "log", level, message: bound(format(...parts)) });
  const log = { debug: logAt("debug"), info: logAt("info"), warn: logAt("warn"), error: logAt("error") };
  let lastProgressMs = Number.NEGATIVE_INFINITY;
  return {
    name: job.name,
    settings,
    trigger,
    dryRun,
    previous,
    timing: { schedule: job.schedule, timezone: job.timezone, timeoutMs: job.timeoutMs, followers: order.followers },
    signal,
    redact: redactorOf(settings),
    log,
    progress(label, done, total) {
      if (done < total && uptimeMs() - lastProgressMs < PROGRESS_EVERY_MS) return;
      lastProgressMs = uptimeMs();
      send({ kind: "progress", label, done, total });
    },
    notify(event, message) {
      const notice = { job: job.name, event, message: bound(message) };
      const delivery = dryRun ? Promise.resolve(false) : notify(notice, { settings, log, signal });
      deliveries.push(delivery);
      return delivery;
    },
  };
}

/** A custom job may return anything. */
function checkResult(returned: unknown): JobResult {
  const { summary, unchanged, state } = asObject(returned);
  let stateText: string;
  try {
    stateText = JSON.stringify(state) ?? "";
  } catch (error) {
    throw new Failure(`The job's state is not JSON: ${describeError(error)}`);
  }
  if (Buffer.byteLength(stateText) > MAX_STATE_BYTES) {
    throw new Failure("The job's state is over 1 MB. Keep large data in a file under llmDir.");
  }
  return { summary: bound(format("%s", summary ?? "")), unchanged: Boolean(unchanged), state };
}

/** A custom job may throw anything, and `fetch` keeps all that matters in `cause`. */
function describeThrown(error: unknown): string {
  if (!(error instanceof Error)) return format("%s", error) || "It threw an empty string";
  const message = describeError(error).trim() || `It threw ${error.name} with no message`;
  const cause = !isExpected(error) && error.cause instanceof Error ? describeError(error.cause) : "";
  return message.includes(cause) ? message : `${message}: ${cause}`;
}

function bound(text: unknown): string {
  return String(text ?? "").slice(0, MAX_TEXT_LENGTH);
}

/** Synchronous, so that progress and logs arrive even while the job blocks the event loop. */
function send(message: WorkerMessage): void {
  fs.writeFileSync(CHANNEL_DESCRIPTOR, `${JSON.stringify(message)}\n`);
}

/** Exits even if the job left a timer or socket open, but not before its notices and output have gone out. */
function finish(ending: WorkerEnding): void {
  send(ending);
  const exit = () => process.stdout.write("", () => process.stderr.write("", () => process.exit(0)));
  void Promise.allSettled(deliveries).then(exit);
}
