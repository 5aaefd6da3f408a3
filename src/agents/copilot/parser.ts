// Copilot's rows are `{ type, data, timestamp }`. Its workers' rows lie among the session's own.

import { fingerprint } from "../../base/hash.ts";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import type { Parser } from "../../sessions/appended.ts";
import { IMAGE_PROMPT, isBlank, wrapperOf } from "../../sessions/content.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import type { StoredSession, WorkerChange } from "../../sessions/session.ts";
import { abortCalls, type CallState, endCall, readPermission, startCall } from "./calls.ts";
import { readWorkspace } from "./files.ts";

const WORKER_STATUSES = new Map<unknown, WorkerChange["status"]>([
  ["subagent.started", "running"],
  ["subagent.completed", "completed"],
  ["subagent.failed", "failed"],
]);
/** Messages in the user's name that nobody typed. */
const CLIENT_SOURCE = /^(?:skill|agent|system|schedule|hook|autopilot|jit|instruction)/;
/** What `/research` puts before the user's topic when there is no login. */
const RESEARCH_NOTICE = /^GitHub search tools not available\..*\n\n(?=Researching: )/;
const SESSION_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

interface State extends CallState {
  /** The last reply asked for no tool. Copilot's own "turn" is one call to the model. */
  isAnswered?: boolean;
  hasUsageRows?: boolean;
  /** The session's totals for each model when a client last left it. */
  totals?: Record<string, { input: number; cached: number; written: number }>;
  /** Of a name that only repeats the first prompt. */
  echo?: number;
}

export function makeParser(log: EventLog, session: StoredSession, state: State = { openCalls: [] }): Parser {
  const { facts } = log;
  const { inlineWorker } = session;
  const workspace = readWorkspace(session.path);
  const name = workspace("name") ?? workspace("summary");
  const isEcho = name && (fingerprint(name) === state.echo || name.startsWith("[Scheduled prompt #"));
  if (name && !inlineWorker && !isEcho) facts.title = name;
  return { read, state: () => state };

  function read(row: JsonObject): void {
    const { type } = row;
    const data = asObject(row.data);
    const status = WORKER_STATUSES.get(type);
    // Older versions tell a worker by the call that started it.
    const worker = asString(row.agentId) ?? asString(status ? data.toolCallId : data.parentToolCallId);
    log.setTime(row.timestamp);
    if (type === "session.shutdown" && !inlineWorker && !state.hasUsageRows) countTotals(data);
    if (type === "session.start") readStart(data);
    else if (type === "session.resume") readContext(asObject(data.context));
    else if (status && worker && worker !== inlineWorker) {
      const [name, role, model] = [data.agentDisplayName, data.agentName, data.model].map(asString);
      if (!inlineWorker) log.emit({ kind: "worker", id: worker, status, name, role, model });
    } else if (worker === inlineWorker) {
      facts.startedMs ??= log.timeMs;
      readOwn(type, data);
    } else if (!inlineWorker && type === (state.hasUsageRows ? "session.usage_record" : "assistant.message")) {
      countUsage(asObject(data.usage ?? data), true);
    }
  }

  function readOwn(type: unknown, data: JsonObject): void {
    if (type === "user.message") readPrompt(data);
    else if (type === "session.schedule_created") readSchedule(data);
    else if (type === "session.info" && data.infoType === "fork") readFork(asString(data.message) ?? "");
    else if (type === "assistant.message") readReply(data);
    else if (type === "tool.execution_start") startCall(log, state, data);
    else if (type === "tool.execution_complete") endCall(log, state, data);
    else if (type === "permission.requested" || type === "permission.completed") readPermission(log, state, data);
    else if (type === "session.context_changed") {
      readContext(data);
      log.moveTo(state.cwd);
    } else if (type === "session.compaction_complete" && data.success !== false) log.emit({ kind: "compaction" });
    else if (type === "session.usage_record") {
      state.hasUsageRows = true;
      countUsage(asObject(data.usage));
    } else if (type === "tool.user_requested") {
      log.emit({ kind: "prompt", text: `!${asString(asObject(data.arguments).command) ?? ""}` });
    } else if (type === "skill.invoked" || type === "skill.invoked_ref") {
      const text = asString(data.content) ?? "";
      log.emit({ kind: "skill", name: String(data.name), path: asString(data.path), text });
    } else if (type === "session.task_complete") {
      if (asString(data.summary)) log.emit({ kind: "reply", text: String(data.summary) });
      if (facts.turnOpen) log.endTurn("complete");
    } else if (facts.turnOpen) {
      if (type === "assistant.turn_end" && state.isAnswered) log.endTurn("complete");
      else if (type === "session.error")
        log.endTurn("error", asString(data.message), { codes: [data.errorType, data.statusCode] });
      else if (type === "abort" || type === "session.shutdown") {
        abortCalls(log, state);
        log.endTurn("aborted");
      }
    }
  }

  function readStart(data: JsonObject): void {
    facts.clientVersion = asString(data.copilotVersion);
    facts.model = asString(data.selectedModel);
    if (inlineWorker) facts.worker = { parentId: asString(data.sessionId) };
    else facts.startedMs ??= log.timeMs;
    readContext(data.context ? asObject(data.context) : { cwd: workspace("cwd") });
  }

  function readContext({ cwd, branch, repository }: JsonObject): void {
    state.cwd = asString(cwd) ?? state.cwd;
    log.visit(state.cwd);
    facts.branch = asString(branch) ?? facts.branch;
    facts.repository ??= asString(repository)?.split("/").at(-1);
  }

  function readPrompt(data: JsonObject): void {
    const isInjected = CLIENT_SOURCE.test(asString(data.source) ?? "") && !inlineWorker;
    const content = asString(data.content)?.replace(RESEARCH_NOTICE, "") ?? "";
    const text = isBlank(content) && asArray(data.attachments).length > 0 ? IMAGE_PROMPT : content;
    if (isInjected || data.isAutopilotContinuation || isBlank(text)) return;
    if (state.echo === undefined) dropEcho(text);
    log.noteWrapper(wrapperOf(text));
    facts.turnOpen = true;
    state.isAnswered = false;
    log.emit({ kind: "prompt", text, queued: data.delivery === "steering" });
  }

  /** The user typed it once, after `/every` or `/after`. The messages that it then causes are the client's. */
  function readSchedule({ prompt, origin }: JsonObject): void {
    const text = asString(prompt);
    if (text && origin === "user") log.emit({ kind: "prompt", text, queued: facts.turnOpen });
  }

  /** This row follows those that were copied. The parent has one too, in other words. */
  function readFork(message: string): void {
    if (!message.startsWith("Forked from")) return;
    facts.forkedFrom = message.match(SESSION_ID)?.findLast((id) => id !== session.id);
    log.disownUsage();
  }

  /** Copilot names a session by the start of its first prompt, which may be cut inside a secret. Ours is cut after redaction. */
  function dropEcho(prompt: string): void {
    const { title } = facts;
    // A name that was cut may be that of a first prompt which has since been rewound.
    const name = title?.replace(/(?: \(fork\))+$/, "");
    const isEcho = name && (/(?:\.{3}|…)\s*$/.test(name) || oneLine(prompt).startsWith(oneLine(name)));
    state.echo = title && isEcho && workspace("user_named") !== "true" ? fingerprint(title) : 0;
    if (state.echo) facts.title = undefined;
  }

  function readReply(data: JsonObject): void {
    const text = asString(data.content) ?? "";
    facts.model = asString(data.model) ?? facts.model;
    facts.turnOpen = true;
    state.isAnswered = asArray(data.toolRequests).length === 0;
    if (!isBlank(text)) log.emit({ kind: "reply", text });
    if (!state.hasUsageRows) countUsage(data);
  }

  /** Without usage rows, input is counted only when a client leaves. The totals run on across a resume. */
  function countTotals({ modelMetrics }: JsonObject): void {
    state.totals ??= {};
    for (const [model, metrics] of Object.entries(asObject(modelMetrics))) {
      const { input = 0, cached = 0, written = 0 } = tokensIn(asObject(asObject(metrics).usage));
      const before = state.totals[model] ?? { input: 0, cached: 0, written: 0 };
      if (input <= before.input) continue;
      state.totals[model] = { input, cached, written };
      const cache = { cached: Math.max(0, cached - before.cached), written: Math.max(0, written - before.written) };
      log.countUsage({ model, input: input - before.input, ...cache });
    }
  }

  function countUsage(usage: JsonObject, isDelegated?: true): void {
    const tokens = tokensIn(usage);
    log.countUsage({ ...tokens, context: tokens.input, model: asString(usage.model), isDelegated });
  }
}

function tokensIn({ outputTokens, inputTokens, cacheReadTokens, cacheWriteTokens }: JsonObject) {
  const [output, input, cached, written] = [outputTokens, inputTokens, cacheReadTokens, cacheWriteTokens].map(asNumber);
  return { output, input, cached, written };
}
