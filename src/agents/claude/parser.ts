import path from "node:path";
import { fingerprint } from "../../base/hash.ts";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";
import { type Parser, readAppended } from "../../sessions/appended.ts";
import { isBlank, tagText, textsOf } from "../../sessions/content.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { pushBounded, take } from "../../sessions/recent.ts";
import { classifyUserText } from "../claude-user-text.ts";
import { awaitsTellingResult, type CallState, endCall, startCall } from "./calls.ts";
import { isRecent, readEnvelope } from "./envelope.ts";
import { isWorkerFile, type Transcript } from "./files.ts";
import { notePrompt, noteShown, type QueueState, readQueueRow, takeAbsorbed, wasShown } from "./queue.ts";
import { followPrompt, type RewindState, rememberLooseRow } from "./rewinds.ts";
import { isUsable } from "./sibling-titles.ts";
import { skimRow } from "./skim.ts";
import { countUsage, type UsageState } from "./usage.ts";

const TITLE_RANK = { summary: 0, "ai-title": 1, "custom-title": 2 };
/** What the client says in the model's name. Any other such text had been streaming when the user interrupted it. */
const STAND_IN_REPLY =
  /^(?:No response requested|\(no content\)|API Error|Prompt is too long|Credit balance|Invalid API key|Claude AI usage limit|You've hit your)/;
/** These concern only the client, whatever the agent says next. */
const CLIENT_COMMAND = /^\/?(?:compact|clear|resume|login|model|exit)\b/;
const RECAP_HINT = / \((?:turn off|disable) recaps in \/config\)\s*$/;
const MAX_PULL_REQUESTS = 10;
const UUID_LENGTH = 36;
/** How many rows a bookmark remembers. */
const MAX_SEEN_ROWS = 10_000;

interface State extends CallState, QueueState, RewindState, UsageState {
  /** Clients can write a row again after resuming or compacting. */
  seen: number[];
  /** Summaries whose conversation has not shown up: they may be about another file. */
  summaries: (RowPlace & { leaf: string })[];
  lastSessionId?: string;
  /** A command that will count as a prompt if the agent answers it. */
  command?: RowPlace;
  /** For an inline worker: a fingerprint of its prompt until its first row shows up, and then its last row. */
  awaitedPrompt?: number;
  lastUuid?: string;
}

export const open = readAppended<Transcript, State>({ makeParser: (...args) => new ClaudeParser(...args), titleIn });

function titleIn(row: JsonObject): string | undefined {
  return asString(row.customTitle) ?? asString(row.aiTitle) ?? (isUsable(row.summary) ? row.summary : undefined);
}

export class ClaudeParser implements Parser {
  readonly #log: EventLog;
  readonly #ref: Transcript;
  readonly #state: State;
  readonly #isWorker: boolean;
  #seen: Set<number>;

  constructor(log: EventLog, ref: Transcript, saved?: State) {
    this.#log = log;
    this.#ref = ref;
    this.#state = saved ?? { prompts: [], loose: [], seen: [], openCalls: [], runningWorkers: [], summaries: [] };
    this.#seen = new Set(this.#state.seen);
    this.#isWorker = ref.inlineWorker !== undefined || isWorkerFile(ref.path);
  }

  state(): State {
    return { ...this.#state, seen: [...this.#seen].slice(-MAX_SEEN_ROWS) };
  }

  /** A skimmed row lacks what a result says, and what marks a fork's copied rows. */
  skim(bytes: Buffer): JsonObject | undefined {
    return awaitsTellingResult(this.#state) || this.#log.facts.startedMs === undefined ? undefined : skimRow(bytes);
  }

  read(row: JsonObject): void {
    const { type } = row;
    if (type === "summary" || type === "ai-title" || type === "custom-title") {
      if (!this.#isWorker) this.#readTitle(row, TITLE_RANK[type]);
      return;
    }
    this.#log.visit(asString(row.cwd) ?? asString(row.relocatedCwd));
    if (!this.#isOwn(row)) {
      if (type === "assistant" && !this.#isWorker) countUsage(this.#log, this.#state, row, true);
      return;
    }
    if (this.#isRepeat(row)) return;
    readEnvelope(this.#log, row);
    this.#readSessionId(row);

    let isMessage = false;
    if (type === "assistant") isMessage = this.#readReply(row);
    else if (type === "user") isMessage = this.#readUser(row);
    else if (type === "attachment") isMessage = this.#readAttachment(row);
    else if (type === "system") this.#readSystem(row);
    else if (type === "queue-operation") readQueueRow(this.#state, row, this.#log);
    else if (type === "relocated") this.#log.moveTo(asString(row.relocatedCwd));
    else if (type === "pr-link") this.#readPullRequest(asNumber(row.prNumber));

    const uuid = asString(row.uuid);
    if (!uuid) return;
    if (!isMessage) rememberLooseRow(this.#state, uuid, asString(row.parentUuid));
    if (this.#state.summaries.length > 0) this.#matchSummary(uuid);
    if (isMessage) this.#matchSibling(uuid);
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
    const print = fingerprint(uuid);
    if (this.#seen.has(print)) return true;
    this.#seen.add(print);
    return false;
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
      this.#log.facts.foreignTitles = (this.#log.facts.foreignTitles ?? 0) + 1;
    }
  }

  #matchSummary(uuid: string): void {
    const summary = take(this.#state.summaries, ({ leaf }) => leaf === uuid);
    if (!summary) return;
    this.#log.offerTitle({ ...summary, rank: TITLE_RANK.summary }, titleIn(this.#log.rowAt(summary)));
    if (this.#log.facts.clientVersion?.startsWith("1.")) this.#disown(undefined);
  }

  #matchSibling(uuid: string): void {
    const { facts, titlePlace } = this.#log;
    // A recent client titles its own file during the first turn, which spares reading the folder.
    if (titlePlace?.rank || (facts.turnOpen && (facts.leavesTrace || isRecent(facts.clientVersion ?? "")))) return;
    facts.title = this.#ref.siblingTitles?.().get(uuid) ?? facts.title;
  }

  #readReply(row: JsonObject): true {
    const log = this.#log;
    const message = asObject(row.message);
    if (message.model === "<synthetic>" || row.isApiErrorMessage === true) {
      const text = textsOf(message.content).join("\n\n");
      if (row.isApiErrorMessage === true) {
        const { status = "rejected", resetsAt: windowEnd } = asObject(row.quotaLimits);
        const resetsAt = status === "rejected" ? asNumber(windowEnd) : undefined;
        const codes = [row.error, row.apiError, row.apiErrorStatus];
        log.endTurn("error", text || undefined, { codes, resetsMs: resetsAt && resetsAt * 1000 });
      } else if (log.facts.turnOpen) {
        if (!isBlank(text) && !STAND_IN_REPLY.test(text)) log.emit({ kind: "reply", text });
        log.endTurn("aborted");
      }
      return true;
    }
    this.#readHeldPrompts();
    log.facts.model = asString(message.model) ?? log.facts.model;
    log.facts.turnOpen = true;

    let hasText = false;
    const blocks = typeof message.content === "string" ? [{ text: message.content }] : asArray(message.content);
    for (const block of blocks.map(asObject)) {
      if (typeof block.text === "string" && !isBlank(block.text) && block.text !== "(no content)") {
        hasText = true;
        log.emit({ kind: "reply", text: block.text });
      } else if (block.type === "tool_use" || block.type === "server_tool_use") {
        startCall(log, this.#state, block, asString(row.cwd));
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

  /** The model's reply shows that these reached it. */
  #readHeldPrompts(): void {
    const log = this.#log;
    const { command } = this.#state;
    this.#state.command = undefined;
    for (const place of command ? [command] : takeAbsorbed(this.#state)) {
      const row = log.rowAt(place);
      const said = classifyUserText(row.content ?? asObject(row.message).content, {});
      if (said.kind !== "typed" && said.kind !== "command") continue;
      log.emit({ kind: "prompt", text: said.text, queued: !command });
      if (!command) noteShown(this.#state, said.text);
    }
  }

  #readUser(row: JsonObject): boolean {
    const { content } = asObject(row.message);
    if (!Array.isArray(content)) return this.#readUserText(content, row, row);
    const said: JsonObject[] = [];
    for (const block of content.map(asObject)) {
      if (block.type === "tool_result") endCall(this.#log, this.#state, block, row);
      else said.push(block);
    }
    return (said.length > 0 && this.#readUserText(said, row, row)) || said.length < content.length;
  }

  /** A prompt typed while a tool runs has no user row. */
  #readAttachment(row: JsonObject): boolean {
    const attachment = asObject(row.attachment);
    if (attachment.type !== "queued_command") return false;
    Object.assign(this.#state, { hasQueuedRows: true, queue: undefined });
    const marks =
      attachment.commandMode === "task-notification" ? { origin: { kind: "task-notification" } } : attachment;
    return this.#readUserText(attachment.prompt, marks, row);
  }

  /** Tells whether a person typed it. */
  #readUserText(content: unknown, marks: JsonObject, row: JsonObject): boolean {
    const log = this.#log;
    const said = classifyUserText(content, marks);
    if (said.kind !== "injected" && said.kind !== "skill") this.#state.command = undefined;
    if (said.kind === "typed") {
      log.noteWrapper(said.wrapper);
      const queued = row.type === "attachment";
      if (queued && wasShown(this.#state, said.text)) return true;
      if (!queued && (!Array.isArray(asObject(row.message).content) || !log.facts.turnOpen)) notePrompt(this.#state);
      log.facts.continuesFrom ??= said.continues;
      const fromTurn = queued ? undefined : followPrompt(this.#state, asString(row.parentUuid), log.facts.turns + 1);
      if (fromTurn !== undefined) log.emit({ kind: "rewind", fromTurn });
      log.facts.turnOpen = true;
      log.emit({ kind: "prompt", text: said.text, queued });
    } else if (said.kind === "command") {
      if (!log.facts.turnOpen && !CLIENT_COMMAND.test(said.text)) this.#state.command = { ...log.place };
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

  #readPullRequest(number: number | undefined): void {
    const { facts } = this.#log;
    if (number) facts.pullRequests = [...new Set(facts.pullRequests).add(number)].slice(-MAX_PULL_REQUESTS);
  }

  /** After sleeping through the reset, the client gives up its wait and asks for a key. */
  #readWait(notice: string): void {
    const { facts } = this.#log;
    if (!facts.stop) return;
    if (/continue cancell?ed/i.test(notice)) facts.stop = { ...facts.stop, clientWait: "cancelled" };
    else if (/continu\w+ automatically/i.test(notice)) facts.stop = { ...facts.stop, clientWait: "set" };
    else if (/enter to continue/i.test(notice)) facts.stop = { ...facts.stop, clientWait: undefined };
  }

  #readSystem(row: JsonObject): void {
    if (row.subtype === "compact_boundary") this.#log.emit({ kind: "compaction" });
    else if (row.subtype === "turn_duration" && this.#log.facts.turnOpen) this.#log.endTurn("complete");
    else if (row.subtype === "informational") this.#readWait(asString(row.content) ?? "");
    else if (row.subtype === "away_summary" || asObject(row.commandRun).command === "recap") {
      const content = asString(row.content) ?? "";
      const text = (tagText(content, "local-command-stdout") ?? content).replace(RECAP_HINT, "");
      if (!isBlank(text) && this.#log.facts.turns > 0) this.#log.emit({ kind: "reply", text, form: "recap" });
    }
  }
}

/** Claude Code 1 mixes its workers' rows into the main file. Picks out those of the worker that `callId` started. */
function isRowOfWorker(state: State, row: JsonObject, callId: string): boolean {
  const { content } = asObject(row.message);
  if (row.isSidechain !== true) {
    const call = asArray(content).find((block) => asObject(block).id === callId);
    if (call) state.awaitedPrompt = fingerprint(asString(asObject(asObject(call).input).prompt) ?? "");
    return false;
  }
  const parent = asString(row.parentUuid);
  const belongs = parent ? parent === state.lastUuid : fingerprint(textsOf(content).join("")) === state.awaitedPrompt;
  if (belongs) Object.assign(state, { lastUuid: asString(row.uuid), awaitedPrompt: undefined });
  return belongs;
}
