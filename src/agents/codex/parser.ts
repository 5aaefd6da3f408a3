import { fingerprint } from "../../base/hash.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from "../../base/json.ts";
import { type Parser, readAppended, type Segment } from "../../sessions/appended.ts";
import { hasImage, IMAGE_PROMPT, isBlank, tagText, textsOf, wrapperOf } from "../../sessions/content.ts";
import type { EventLog } from "../../sessions/event-log.ts";
import { pushBounded } from "../../sessions/recent.ts";
import type { Reply } from "../../sessions/session.ts";
import {
  awaitsReceipts,
  type CallState,
  readCompletion,
  readOutput,
  readRequest,
  taskIn,
  workerChangeIn,
} from "./calls.ts";
import { originOf, segmentsOf, type Thread } from "./files.ts";
import { readImportedPrompt, readImportedReply, readPrompt, readReply } from "./message-text.ts";
import { skimRow } from "./skim.ts";
import { commandText } from "./tool-shapes.ts";
import { type UsageState, usageCounter } from "./usage.ts";

/** Rewinds further back than this abandon only so many turns, which keeps bookmarks small. */
const MAX_LIVE_TURNS = 2000;

/** The tool to name for an item or event that reports what ran. */
const COMPLETIONS = new Map([
  ["CommandExecution", "exec_command"],
  ["exec_command_end", "exec_command"],
  ["FileChange", "apply_patch"],
  ["patch_apply_end", "apply_patch"],
  ["McpToolCall", "mcp"],
  ["mcp_tool_call_end", "mcp"],
  ["DynamicToolCall", "dynamic_tool"],
  ["WebSearch", "web_search"],
  ["ImageView", "view_image"],
]);

const WORKER_REPORTS = new Set(["SubAgentActivity", "sub_agent_activity", "collab_agent_spawn_end"]);

interface State extends CallState {
  usage: UsageState;
  /** The prompts that no rewind has abandoned. */
  live: [turn: number, ordinal: number][];
  /** Index of the last segment whose `session_meta` was read. */
  openedSegment?: number;
  /** A worker's file starts with a copy of its parent's history. */
  firstOwnOrdinal?: number;
  hasTurnMarkers?: boolean;
  /** Something was said since the last turn marker. */
  midTurn?: boolean;
  /** Some versions store a message both as an event and as an item. */
  lastMessage?: { print: number; asItem: boolean };
  /** Fingerprints of the goal, and of a typed command whose copy for the model is still to come. */
  goal?: number;
  shellCommand?: number;
  /** The user has just set a goal. The model can set one too. */
  isGoalTyped?: boolean;
  /** What kind of turn is open, if it is no ordinary one. */
  turnKind?: "import" | "review";
  /** When the last of the quota's windows that are used up ends. */
  resetsMs?: number;
}

export const open = readAppended<Thread, State>({
  segments: segmentsOf,
  makeParser: (...args) => new CodexParser(...args),
  titleIn: (row) => asString(asObject(row.payload).thread_name),
});

export class CodexParser implements Parser {
  readonly #log: EventLog;
  readonly #state: State;
  readonly #usage: ReturnType<typeof usageCounter>;
  #ordinal = 0;

  constructor(log: EventLog, ref: Thread, saved?: State) {
    this.#log = log;
    this.#state = saved ?? { usage: {}, calls: [], live: [] };
    this.#usage = usageCounter(log, ref, this.#state.usage);
  }

  state(): State {
    return this.#state;
  }

  skim(bytes: Buffer): JsonObject | undefined {
    return awaitsReceipts(this.#state) ? undefined : skimRow(bytes);
  }

  read(row: JsonObject, { inheritedBefore }: Segment): void {
    const ordinal = asNumber(row.ordinal);
    const isInherited = inheritedBefore !== undefined;
    if (ordinal !== undefined) {
      if (isInherited ? ordinal >= inheritedBefore : ordinal < (this.#state.firstOwnOrdinal ?? 0)) return;
      this.#ordinal = ordinal;
    }
    const payload = asObject(row.payload);
    this.#log.setTime(row.timestamp);
    if (row.type === "event_msg") this.#readEvent(payload, isInherited);
    else if (row.type === "response_item") this.#readResponseItem(payload);
    else if (row.type === "token_usage_record") this.#usage.readRecord(payload, isInherited);
    else if (row.type === "turn_context") this.#readTurnContext(payload, isInherited);
    else if (row.type === "compacted") this.#log.emit({ kind: "compaction" });
    else if (row.type === "session_meta") this.#readMeta(payload, isInherited);
    else if (!row.payload) this.#readBareRow(row);
  }

  #readMeta(meta: JsonObject, isInherited: boolean): void {
    const log = this.#log;
    const { facts } = log;
    // Later ones in the same file are copies of a parent's.
    if (this.#state.openedSegment === log.place.segment) return;
    this.#state.openedSegment = log.place.segment;
    this.#readContext(meta);
    if (isInherited) return;

    const keptOrdinals = asNumber(asObject(meta.history_base).end_ordinal_exclusive);
    if (facts.startedMs !== undefined) {
      // The thread's second file: a rewind.
      if (keptOrdinals !== undefined) this.#rewind(this.#state.live.findIndex(([, at]) => at >= keptOrdinals));
      return;
    }
    const { cwd = facts.cwd, worker = facts.worker, startedMs = log.timeMs, ...origin } = originOf(meta);
    Object.assign(facts, { cwd, worker, startedMs, ...origin });
    this.#state.firstOwnOrdinal = asNumber(meta.subagent_history_start_ordinal);
    if (facts.forkedFrom && !meta.history_base && !this.#state.firstOwnOrdinal) {
      this.#usage.expectReplayOf(facts.forkedFrom);
    }
    facts.branch = asString(asObject(meta.git).branch);
    facts.repository = /([^/:]+?)(?:\.git)?\/?$/.exec(asString(asObject(meta.git).repository_url) ?? "")?.[1];
    facts.clientVersion = asString(meta.cli_version);
    facts.leavesTrace = meta.history_mode === "paginated" && !facts.headless;
  }

  /** A thread resumes in the directory of its last turn. A fork's earlier turns were its parent's. */
  #readTurnContext(payload: JsonObject, isInherited: boolean): void {
    this.#readContext(payload);
    if (!isInherited && !this.#state.usage.replay) this.#log.moveTo(asString(payload.cwd));
  }

  #readContext(payload: JsonObject): void {
    this.#state.cwd = asString(payload.cwd) ?? this.#state.cwd;
    this.#log.visit(this.#state.cwd);
    this.#log.facts.model = asString(payload.model) ?? this.#log.facts.model;
  }

  #readEvent(event: JsonObject, isInherited: boolean): void {
    const log = this.#log;
    const state = this.#state;
    const { type } = event;
    if (type === "token_count") {
      this.#usage.readCount(event, isInherited);
      if (event.rate_limits) state.resetsMs = resetIn(asObject(event.rate_limits), log.timeMs ?? 0);
    } else if (type === "user_message") {
      const hasPicture = asArray(event.images).length + asArray(event.local_images).length > 0;
      const text = asString(event.message) ?? (hasPicture ? IMAGE_PROMPT : "");
      if ((event.kind ?? "plain") === "plain") this.#say("prompt", text, false);
    } else if (type === "task_started" || type === "turn_started") {
      Object.assign(state, { hasTurnMarkers: true, midTurn: false });
      state.turnKind = asString(event.turn_id)?.startsWith("external-import") ? "import" : undefined;
      log.facts.turnOpen = true;
    } else if (type === "task_complete" || type === "turn_complete") {
      if (event.error) this.#fail(asObject(event.error));
      else log.endTurn("complete");
    } else if (type === "agent_message") this.#say("reply", asString(event.message) ?? "", false);
    else if (type === "turn_aborted") log.endTurn("aborted");
    else if (type === "error") this.#fail(event);
    else if (type === "thread_rolled_back")
      this.#rewind(Math.max(0, state.live.length - (asNumber(event.num_turns) ?? 0)));
    else if (type === "thread_goal_updated") this.#readGoal(event);
    else if (type === "thread_name_updated") log.offerTitle({ ...log.place, rank: 0 }, asString(event.thread_name));
    else this.#readItem(type === "item_completed" ? asObject(event.item) : event);
  }

  #fail(error: JsonObject): void {
    const { resetsMs = 0 } = this.#state;
    const isCurrent = resetsMs > (this.#log.timeMs ?? 0);
    const details = { codes: [error.codex_error_info], resetsMs: isCurrent ? resetsMs : undefined };
    const message = asString(error.message);
    // The message is often the API's own JSON.
    const inner = message && asString(asObject(parseObject(message)?.error).message);
    this.#log.endTurn("error", inner ?? message, details);
  }

  #readItem(item: JsonObject): void {
    const type = asString(item.type) ?? "";
    const tool = COMPLETIONS.get(type);
    if (type === "UserMessage") {
      this.#say("prompt", textsOf(item.content).join("\n\n") || (hasImage(item.content) ? IMAGE_PROMPT : ""), true);
    } else if (type === "AgentMessage" || type === "Plan") {
      const form = type === "Plan" ? "plan" : item.questions ? "question" : undefined;
      this.#say("reply", textsOf(item.content ?? item.text).join("\n\n"), true, form);
    } else if (type === "EnteredReviewMode" || type === "entered_review_mode") {
      const wanted = asString(asObject(item.target).instructions) ?? asString(item.user_facing_hint) ?? "";
      this.#say("prompt", `/review ${wanted}`.trim(), type === "EnteredReviewMode");
      this.#state.turnKind = "review";
    } else if (type === "ExitedReviewMode" || type === "exited_review_mode") {
      this.#state.turnKind = undefined;
    } else if (WORKER_REPORTS.has(type)) {
      const change = workerChangeIn(item);
      if (change) this.#log.emit(change);
    } else if (tool && item.source === "user_shell") {
      const command = commandText(item.command) ?? "";
      this.#state.shellCommand = fingerprint(command.trim());
      this.#say("prompt", `!${command}`, type === "CommandExecution");
    } else if (tool) {
      const invocation = asObject(item.invocation ?? item);
      const [server, serverTool] = [invocation.server, invocation.tool].map(asString);
      const name = server ? `mcp__${server}__${serverTool}` : (serverTool ?? tool);
      readCompletion(this.#log, this.#state, item, name);
    }
  }

  /** Messages are read from the events, because these copies mix in injected context. */
  #readResponseItem(item: JsonObject): void {
    const type = asString(item.type) ?? "";
    if (type.endsWith("_call")) {
      if (!this.#state.hasTurnMarkers) this.#log.facts.turnOpen = true;
      readRequest(this.#log, this.#state, item);
    } else if (type.endsWith("_output")) {
      readOutput(this.#log, this.#state, item);
    } else if (type === "message" && item.role === "user") {
      for (const text of textsOf(item.content)) this.#readInjected(text);
    } else if (type === "agent_message" && this.#log.facts.worker) {
      this.#say("prompt", taskIn(item), true);
    }
  }

  #readInjected(text: string): void {
    const state = this.#state;
    const name = text.startsWith("<skill>") && tagText(text, "name");
    if (name) this.#log.emit({ kind: "skill", name, path: tagText(text, "path"), text });
    if (text.startsWith('<codex_internal_context source="user_goal"')) state.isGoalTyped = true;
    // Some versions keep a typed command nowhere else. Those that page their history always have an item for it.
    const command = text.startsWith("<user_shell_command>") && tagText(text, "command")?.trim();
    if (!command || this.#ordinal > 0) return;
    if (state.shellCommand !== fingerprint(command)) this.#say("prompt", `!${command}`, false);
    state.shellCommand = undefined;
  }

  /** The event repeats as the goal's status and budget change. */
  #readGoal(event: JsonObject): void {
    const state = this.#state;
    const objective = asString(asObject(event.goal).objective) ?? "";
    const isNew = objective !== "" && state.goal !== fingerprint(objective);
    if (isNew && (state.isGoalTyped || !event.turnId)) this.#say("prompt", `/goal ${objective}`, false);
    Object.assign(state, { goal: fingerprint(objective), isGoalTyped: undefined });
  }

  /** The earliest rollouts have no wrapper and no events. */
  #readBareRow(row: JsonObject): void {
    if (row.type === undefined && row.id) this.#readMeta(row, false);
    else if (row.type !== "message") this.#readResponseItem(row);
    else if (row.role === "user" || row.role === "assistant") {
      const text = textsOf(row.content).join("\n\n");
      if (text.startsWith("<environment_context>")) this.#readContext({ cwd: tagText(text, "cwd") });
      this.#say(row.role === "user" ? "prompt" : "reply", text, false);
    }
  }

  #say(kind: "prompt" | "reply", stored: string, asItem: boolean, form?: Reply["form"]): void {
    if (isBlank(stored)) return;
    const state = this.#state;
    const { facts } = this.#log;
    const print = fingerprint(`${kind}${stored.length}${stored.slice(0, 40)}`);
    const isEcho = state.lastMessage?.print === print && state.lastMessage.asItem !== asItem;
    state.lastMessage = isEcho ? undefined : { print, asItem };
    if (isEcho) return;

    if (kind === "reply") {
      const { text, calls } =
        state.turnKind === "import" ? readImportedReply(stored) : { text: readReply(stored), calls: [] };
      if (!isBlank(text)) this.#log.emit({ kind, text, form });
      for (const call of calls)
        this.#log.emit({ kind: "tool-call", id: "", toolKind: "other", input: undefined, ...call });
    } else {
      // In a review, the prompt is the client's instruction to the reviewer.
      if (state.turnKind === "review") return;
      const said = state.turnKind === "import" ? readImportedPrompt(stored) : readPrompt(stored);
      if (!said || isBlank(said.text)) return;
      this.#log.noteWrapper(wrapperOf(said.text));
      this.#log.emit({ kind, ...said, queued: facts.turnOpen && state.midTurn === true });
      pushBounded(state.live, [facts.turns, this.#ordinal], MAX_LIVE_TURNS);
    }
    if (state.hasTurnMarkers) state.midTurn = true;
    else facts.turnOpen = kind === "prompt";
  }

  #rewind(liveIndex: number): void {
    const [abandoned] = liveIndex < 0 ? [] : this.#state.live.splice(liveIndex);
    if (abandoned) this.#log.emit({ kind: "rewind", fromTurn: abandoned[0] });
  }
}

function resetIn({ primary, secondary }: JsonObject, nowMs: number): number | undefined {
  const full = [primary, secondary].map(asObject).filter((window) => Number(window.used_percent) >= 100);
  const ends = full.map(({ resets_at: at, resets_in_seconds: left }) => Number(at ?? nowMs / 1000 + Number(left)));
  return Math.round(1000 * Math.max(0, ...ends)) || undefined;
}
