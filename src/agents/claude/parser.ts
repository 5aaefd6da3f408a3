import path from "node:path";
import { fingerprint } from "../../base/hash.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Parser } from "../../sessions/appended.ts";
import { isBlank, textsOf } from "../../sessions/content.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { pushBounded, take } from "../../sessions/recent.ts";
import type { StoredSession, ToolKind } from "../../sessions/session.ts";
import { readEnvelope } from "./envelope.ts";
import { isWorkerFile } from "./files.ts";
import { type InlineWorkerState, isRowOfWorker } from "./inline-worker.ts";
import { followPrompt, type RewindState, rememberLooseRow } from "./rewinds.ts";
import { skimToolResult } from "./skim.ts";
import { feedbackIn, readToolCall, readToolError } from "./tools.ts";
import { countUsage, type UsageState } from "./usage.ts";
import { classifyUserText } from "./user-text.ts";

const TITLE_RANK = { summary: 0, "ai-title": 1, "custom-title": 2 };
const UUID_LENGTH = 36;
/** How many rows a bookmark remembers. */
const MAX_SEEN_ROWS = 10_000;

interface State extends RewindState, InlineWorkerState, UsageState {
  /** Clients can write a row again after resuming or compacting. */
  seen: number[];
  openCalls: [id: string, kind: ToolKind][];
  runningWorkers: string[];
  /** Summaries whose conversation has not shown up: they may be about another file. */
  summaries: (RowPlace & { leaf: string })[];
  lastSessionId?: string;
}

export function titleIn(row: JsonObject): string | undefined {
  return asString(row.customTitle) ?? asString(row.aiTitle) ?? asString(row.summary);
}

export function createParser(log: EventLog, ref: StoredSession, saved?: unknown): Parser {
  return new ClaudeParser(log, ref, saved as State | undefined);
}

class ClaudeParser implements Parser {
  readonly #log: EventLog;
  readonly #ref: StoredSession;
  readonly #state: State;
  readonly #isWorker: boolean;
  #seen: Set<number>;

  constructor(log: EventLog, ref: StoredSession, saved: State | undefined) {
    this.#log = log;
    this.#ref = ref;
    this.#state = saved ?? {
      prompts: [],
      loose: [],
      seen: [],
      replyIds: [],
      replyTokens: [],
      openCalls: [],
      runningWorkers: [],
      summaries: [],
    };
    this.#seen = new Set(this.#state.seen);
    this.#isWorker = ref.inlineWorker !== undefined || isWorkerFile(ref.path);
  }

  state(): State {
    return { ...this.#state, seen: [...this.#seen].slice(-MAX_SEEN_ROWS) };
  }

  /** A skimmed row lacks what names a worker, and what marks a fork's copied rows. */
  skim(bytes: Buffer): JsonObject | undefined {
    const awaitsWorker = this.#state.openCalls.some(([, kind]) => kind === "spawn");
    return awaitsWorker || this.#log.facts.startedMs === undefined ? undefined : skimToolResult(bytes);
  }

  read(row: JsonObject): void {
    const { type } = row;
    if (type === "summary" || type === "ai-title" || type === "custom-title") {
      if (!this.#isWorker) this.#readTitle(row, TITLE_RANK[type]);
      return;
    }
    this.#log.visit(asString(row.cwd) ?? asString(row.relocatedCwd));
    if (!this.#isOwn(row) || this.#isRepeat(row)) return;
    readEnvelope(this.#log, row);
    this.#readSessionId(row);

    let isMessage = false;
    if (type === "assistant") isMessage = this.#readReply(row);
    else if (type === "user") isMessage = this.#readUser(row);
    else if (type === "attachment") isMessage = this.#readAttachment(row);
    else if (type === "system") this.#readSystem(row);

    const uuid = asString(row.uuid);
    if (!uuid) return;
    if (!isMessage) rememberLooseRow(this.#state, uuid, asString(row.parentUuid));
    if (this.#state.summaries.length > 0) this.#matchSummary(uuid);
  }

  #isOwn(row: JsonObject): boolean {
    const { inlineWorker } = this.#ref;
    if (inlineWorker) return isRowOfWorker(this.#state, row, inlineWorker);
    return this.#isWorker || row.isSidechain !== true;
  }

  #isRepeat(row: JsonObject): boolean {
    const uuid = asString(row.uuid);
    if (uuid?.length !== UUID_LENGTH) return false;
    if (this.#seen.size >= 20 * MAX_SEEN_ROWS) this.#seen = new Set(this.state().seen);
    return this.#seen.size === this.#seen.add(fingerprint(uuid)).size;
  }

  #readSessionId(row: JsonObject): void {
    const sessionId = asString(row.sessionId);
    if (!sessionId || sessionId === this.#state.lastSessionId || !row.uuid) return;
    if (this.#isWorker) this.#log.facts.worker ??= { parentId: sessionId };
    else if (sessionId === this.#ref.id && this.#state.lastSessionId) this.#disown(this.#state.lastSessionId);
    if (this.#state.lastSessionId !== this.#ref.id) this.#state.lastSessionId = sessionId;
  }

  /** Some versions copy a fork's history with no mark but the earlier session's id, or a summary's leaf. */
  #disown(parentId: string | undefined): void {
    this.#log.facts.forkedFrom ??= parentId;
    this.#log.disownUsage();
  }

  #readTitle(row: JsonObject, rank: number): void {
    const { place } = this.#log;
    const leaf = asString(row.leafUuid);
    if (!leaf || leaf.length !== UUID_LENGTH || this.#seen.has(fingerprint(leaf))) {
      this.#log.offerTitle({ ...place, rank }, titleIn(row));
    } else {
      pushBounded(this.#state.summaries, { ...place, leaf });
    }
  }

  #matchSummary(uuid: string): void {
    const summary = take(this.#state.summaries, ({ leaf }) => leaf === uuid);
    if (!summary) return;
    this.#log.offerTitle({ segment: summary.segment, offset: summary.offset, rank: TITLE_RANK.summary });
    if (this.#log.facts.clientVersion?.startsWith("1.")) this.#disown(undefined);
  }

  #readReply(row: JsonObject): true {
    const log = this.#log;
    const message = asObject(row.message);
    if (message.model === "<synthetic>" || row.isApiErrorMessage === true) {
      if (row.isApiErrorMessage === true) log.endTurn("error", textsOf(message.content)[0]);
      else if (log.facts.turnOpen) log.endTurn("aborted");
      return true;
    }
    log.facts.model = asString(message.model) ?? log.facts.model;
    log.facts.turnOpen = true;

    let hasText = false;
    const blocks = typeof message.content === "string" ? [{ text: message.content }] : asArray(message.content);
    for (const block of blocks.map(asObject)) {
      if (typeof block.text === "string" && !isBlank(block.text)) {
        hasText = true;
        log.emit({ kind: "reply", text: block.text });
      } else if (block.type === "tool_use" || block.type === "server_tool_use") {
        this.#startCall(block, row);
      }
    }
    // An interrupted reply never got its count.
    if (row.isAbortedMidStream !== true) countUsage(log, this.#state, row);

    if (hasText && message.stop_reason === "end_turn") log.endTurn("complete");
    // Older clients seldom record why a reply stopped. Text with no call outstanding is the end, for now.
    else if (hasText && !message.stop_reason && !log.facts.leavesTrace) {
      log.facts.turnOpen = this.#state.openCalls.length > 0;
    }
    return true;
  }

  #startCall(block: JsonObject, row: JsonObject): void {
    const call = readToolCall(block, asString(row.cwd));
    this.#log.emit(call);
    // The API runs a server tool itself, and no result row follows.
    if (block.type === "server_tool_use") this.#log.emit({ kind: "tool-result", id: call.id, outcome: "ok" });
    else pushBounded(this.#state.openCalls, [call.id, call.toolKind]);
  }

  #readUser(row: JsonObject): boolean {
    const { content } = asObject(row.message);
    if (!Array.isArray(content)) return this.#readUserText(content, row, row);
    const said: JsonObject[] = [];
    for (const block of content.map(asObject)) {
      if (block.type === "tool_result") this.#endCall(block, row);
      else said.push(block);
    }
    return (said.length > 0 && this.#readUserText(said, row, row)) || said.length < content.length;
  }

  #endCall(block: JsonObject, row: JsonObject): void {
    const [id, kind] = take(this.#state.openCalls, ([callId]) => callId === (block.tool_use_id ?? "")) ?? [];
    if (id === undefined) return;
    const failed = block.is_error === true;
    const ending = failed ? readToolError(block, row) : ({ outcome: "ok", exitCode: undefined } as const);
    const exitCode = kind === "shell" && !failed ? 0 : ending.exitCode;
    this.#log.emit({ kind: "tool-result", id, outcome: ending.outcome, exitCode });
    const feedback = ending.outcome === "denied" && feedbackIn(block);
    if (feedback) this.#log.emit({ kind: "prompt", text: feedback, queued: true });
    if (kind !== "spawn" || failed) return;

    const result = asObject(row.toolUseResult);
    const worker = asString(result.agentId) ?? id;
    const status = result.status === "async_launched" ? "running" : "completed";
    if (status === "running") pushBounded(this.#state.runningWorkers, worker);
    const [name, role, model] = [result.description, result.agentType, result.resolvedModel].map(asString);
    this.#log.emit({ kind: "worker", id: worker, status, name, role, model });
  }

  /** A prompt typed while a tool runs has no user row. */
  #readAttachment(row: JsonObject): boolean {
    const attachment = asObject(row.attachment);
    if (attachment.type !== "queued_command") return false;
    const marks =
      attachment.commandMode === "task-notification" ? { origin: { kind: "task-notification" } } : attachment;
    return this.#readUserText(attachment.prompt, marks, row);
  }

  /** Tells whether a person typed it. */
  #readUserText(content: unknown, marks: JsonObject, row: JsonObject): boolean {
    const log = this.#log;
    const said = classifyUserText(content, marks);
    if (said.kind === "typed") {
      const queued = row.type === "attachment";
      const fromTurn = queued ? undefined : followPrompt(this.#state, asString(row.parentUuid), log.facts.turns + 1);
      if (fromTurn !== undefined) log.emit({ kind: "rewind", fromTurn });
      log.facts.turnOpen = true;
      log.emit({ kind: "prompt", text: said.text, queued });
    } else if (said.kind === "skill") {
      const name = path.basename(said.folder);
      log.emit({ kind: "skill", name, path: path.join(said.folder, "SKILL.md"), text: said.text });
    } else if (said.kind === "worker-report") {
      const id = take(this.#state.runningWorkers, (worker) => worker === said.id);
      if (id) log.emit({ kind: "worker", id, status: said.failed ? "failed" : "completed" });
    } else if (said.kind === "interruption") {
      log.endTurn("aborted");
    } else if (said.kind === "shell-output") {
      log.facts.turnOpen = false;
    }
    return said.kind === "typed";
  }

  #readSystem(row: JsonObject): void {
    if (row.subtype === "compact_boundary") this.#log.emit({ kind: "compaction" });
    else if (row.subtype === "turn_duration" && this.#log.facts.turnOpen) this.#log.endTurn("complete");
  }
}
