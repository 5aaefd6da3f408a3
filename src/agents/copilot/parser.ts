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
  cwd?: string;
  /** The last reply asked for no tool. Copilot's own "turn" is one call to the model. */
  isAnswered?: boolean;
  hasUsageRows?: boolean;
  /** The session's totals for each model when a client last left it. */
  totals?: Record<string, { input: number; cached: number; written: number }>;
  /** Of a name that only repeats the first prompt. */
  echo?: number;
}

export class CopilotParser implements Parser {
  readonly #log: EventLog;
  readonly #session: StoredSession;
  readonly #state: State;
  readonly #workspace: (key: string) => string | undefined;

  constructor(log: EventLog, session: StoredSession, saved: State = { openCalls: [] }) {
    this.#log = log;
    this.#session = session;
    this.#state = saved;
    this.#workspace = readWorkspace(session.path);
    const name = this.#workspace("name") ?? this.#workspace("summary");
    const isEcho = name && (fingerprint(name) === saved.echo || name.startsWith("[Scheduled prompt #"));
    if (name && !session.inlineWorker && !isEcho) log.facts.title = name;
  }

  state(): State {
    return this.#state;
  }

  read(row: JsonObject): void {
    const log = this.#log;
    const { type } = row;
    const data = asObject(row.data);
    const { inlineWorker } = this.#session;
    const status = WORKER_STATUSES.get(type);
    // Older versions tell a worker by the call that started it.
    const worker = asString(row.agentId) ?? asString(status ? data.toolCallId : data.parentToolCallId);
    log.setTime(row.timestamp);
    if (type === "session.shutdown" && !inlineWorker && !this.#state.hasUsageRows) this.#countTotals(data);
    if (type === "session.start") this.#readStart(data);
    else if (type === "session.resume") this.#readContext(asObject(data.context));
    else if (status && worker && worker !== inlineWorker) {
      const [name, role, model] = [data.agentDisplayName, data.agentName, data.model].map(asString);
      if (!inlineWorker) log.emit({ kind: "worker", id: worker, status, name, role, model });
    } else if (worker === inlineWorker) {
      log.facts.startedMs ??= log.timeMs;
      this.#readOwn(type, data);
    } else if (!inlineWorker && type === (this.#state.hasUsageRows ? "session.usage_record" : "assistant.message")) {
      this.#countUsage(asObject(data.usage ?? data), true);
    }
  }

  #readOwn(type: unknown, data: JsonObject): void {
    const log = this.#log;
    const state = this.#state;
    if (type === "user.message") this.#readPrompt(data);
    else if (type === "session.schedule_created") this.#readSchedule(data);
    else if (type === "session.info" && data.infoType === "fork") this.#readFork(asString(data.message) ?? "");
    else if (type === "assistant.message") this.#readReply(data);
    else if (type === "tool.execution_start") startCall(log, state, data, state.cwd);
    else if (type === "tool.execution_complete") endCall(log, state, data);
    else if (type === "permission.requested" || type === "permission.completed") readPermission(log, state, data);
    else if (type === "session.context_changed") {
      this.#readContext(data);
      log.moveTo(state.cwd);
    } else if (type === "session.compaction_complete" && data.success !== false) log.emit({ kind: "compaction" });
    else if (type === "session.usage_record") {
      state.hasUsageRows = true;
      this.#countUsage(asObject(data.usage));
    } else if (type === "tool.user_requested") {
      log.emit({ kind: "prompt", text: `!${asString(asObject(data.arguments).command) ?? ""}` });
    } else if (type === "skill.invoked" || type === "skill.invoked_ref") {
      log.emit({
        kind: "skill",
        name: String(data.name),
        path: asString(data.path),
        text: asString(data.content) ?? "",
      });
    } else if (type === "session.task_complete") {
      if (asString(data.summary)) log.emit({ kind: "reply", text: String(data.summary) });
      if (log.facts.turnOpen) log.endTurn("complete");
    } else if (log.facts.turnOpen) {
      if (type === "assistant.turn_end" && state.isAnswered) log.endTurn("complete");
      else if (type === "session.error")
        log.endTurn("error", asString(data.message), { codes: [data.errorType, data.statusCode] });
      else if (type === "abort" || type === "session.shutdown") {
        abortCalls(log, state);
        log.endTurn("aborted");
      }
    }
  }

  #readStart(data: JsonObject): void {
    const { facts } = this.#log;
    facts.clientVersion = asString(data.copilotVersion);
    facts.model = asString(data.selectedModel);
    if (this.#session.inlineWorker) facts.worker = { parentId: asString(data.sessionId) };
    else facts.startedMs ??= this.#log.timeMs;
    this.#readContext(data.context ? asObject(data.context) : { cwd: this.#workspace("cwd") });
  }

  #readContext({ cwd, branch, repository }: JsonObject): void {
    const { facts } = this.#log;
    this.#state.cwd = asString(cwd) ?? this.#state.cwd;
    this.#log.visit(this.#state.cwd);
    facts.branch = asString(branch) ?? facts.branch;
    facts.repository ??= asString(repository)?.split("/").at(-1);
  }

  #readPrompt(data: JsonObject): void {
    const log = this.#log;
    const isInjected = CLIENT_SOURCE.test(asString(data.source) ?? "") && !this.#session.inlineWorker;
    const content = asString(data.content)?.replace(RESEARCH_NOTICE, "") ?? "";
    const text = isBlank(content) && asArray(data.attachments).length > 0 ? IMAGE_PROMPT : content;
    if (isInjected || data.isAutopilotContinuation || isBlank(text)) return;
    if (this.#state.echo === undefined) this.#dropEcho(text);
    log.noteWrapper(wrapperOf(text));
    log.facts.turnOpen = true;
    this.#state.isAnswered = false;
    log.emit({ kind: "prompt", text, queued: data.delivery === "steering" });
  }

  /** The user typed it once, after `/every` or `/after`. The messages that it then causes are the client's. */
  #readSchedule({ prompt, origin }: JsonObject): void {
    const text = asString(prompt);
    if (!text || origin !== "user") return;
    this.#log.emit({ kind: "prompt", text, queued: this.#log.facts.turnOpen });
  }

  /** This row follows those that were copied. The parent has one too, in other words. */
  #readFork(message: string): void {
    if (!message.startsWith("Forked from")) return;
    this.#log.facts.forkedFrom = message.match(SESSION_ID)?.findLast((id) => id !== this.#session.id);
    this.#log.disownUsage();
  }

  /** Copilot names a session by the start of its first prompt, which may be cut inside a secret. Ours is cut after redaction. */
  #dropEcho(prompt: string): void {
    const { facts } = this.#log;
    const { title } = facts;
    // A name that was cut may be that of a first prompt which has since been rewound.
    const name = title?.replace(/(?: \(fork\))+$/, "");
    const isEcho = name && (/(?:\.{3}|…)\s*$/.test(name) || oneLine(prompt).startsWith(oneLine(name)));
    this.#state.echo = title && isEcho && this.#workspace("user_named") !== "true" ? fingerprint(title) : 0;
    if (this.#state.echo) facts.title = undefined;
  }

  #readReply(data: JsonObject): void {
    const log = this.#log;
    const text = asString(data.content) ?? "";
    log.facts.model = asString(data.model) ?? log.facts.model;
    log.facts.turnOpen = true;
    this.#state.isAnswered = asArray(data.toolRequests).length === 0;
    if (!isBlank(text)) log.emit({ kind: "reply", text });
    if (!this.#state.hasUsageRows) this.#countUsage(data);
  }

  /** Without usage rows, input is counted only when a client leaves. The totals run on across a resume. */
  #countTotals({ modelMetrics }: JsonObject): void {
    this.#state.totals ??= {};
    const { totals } = this.#state;
    for (const [model, metrics] of Object.entries(asObject(modelMetrics))) {
      const { input = 0, cached = 0, written = 0 } = tokensIn(asObject(asObject(metrics).usage));
      const before = totals[model] ?? { input: 0, cached: 0, written: 0 };
      if (input <= before.input) continue;
      totals[model] = { input, cached, written };
      const cache = { cached: Math.max(0, cached - before.cached), written: Math.max(0, written - before.written) };
      this.#log.countUsage({ model, input: input - before.input, ...cache });
    }
  }

  #countUsage(usage: JsonObject, isDelegated?: true): void {
    const tokens = tokensIn(usage);
    this.#log.countUsage({ ...tokens, context: tokens.input, model: asString(usage.model), isDelegated });
  }
}

function tokensIn({ outputTokens, inputTokens, cacheReadTokens, cacheWriteTokens }: JsonObject) {
  const [output, input, cached, written] = [outputTokens, inputTokens, cacheReadTokens, cacheWriteTokens].map(asNumber);
  return { output, input, cached, written };
}
