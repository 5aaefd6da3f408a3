// OpenCode's sessions, messages and parts: the same objects, whether they lie in a database or in files.

import { HOUR_MS } from "../../base/duration.ts";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../base/json.ts";

export interface SessionInfo extends ReturnType<typeof readInfo> {
  /** The directories that `/cd` has left. */
  movedFrom?: string[];
  /** Version 2 works in a background server, which outlives the client. */
  hasServer?: boolean;
}

/** A message or a part. `data` is absent if it is damaged. */
export interface Item {
  id: string;
  data: JsonObject | undefined;
  /** For a part whose id does not tell. */
  createdMs?: number;
  /** For a message that follows all that those before it hold, whatever the times say. */
  isInPlace?: boolean;
}

export interface SessionRecords {
  info: SessionInfo;
  /** Oldest first. */
  messages: Item[];
  /** Read one message at a time, since parts hold whole files and outputs. */
  partsOf(messageId: string): Item[];
}

export const TYPED_COMMAND = "The following tool was executed by the user";

/** Nothing marks a reply that a crash cut off, but no client waits this long for the next word. */
export const isCutOff = (lastWriteMs: number) => Date.now() - lastWriteMs > HOUR_MS;

/** An id starts with the low 36 bits of the clock. */
const clockOf = (id: string) => Number(`0x${id.slice(4, 13)}`);

/** How long after an id another was made, or a time came. Negative if it was before. */
export function delayMs(id: string, later: string | number): number {
  const difference = (typeof later === "string" ? clockOf(later) : later) - clockOf(id);
  return (((difference % 2 ** 36) + 3 * 2 ** 35) % 2 ** 36) - 2 ** 35 || 0;
}

/** `session` has the database's columns, with `permission` and `revert` parsed. */
export function readInfo(session: JsonObject) {
  const rules = asArray(session.permission).map(asObject);
  return {
    id: String(session.id),
    title: readTitle(session.title),
    directory: asString(session.directory),
    parentId: asString(session.parent_id),
    version: asString(session.version),
    createdMs: asNumber(session.time_created) ?? 0,
    updatedMs: asNumber(session.time_updated) ?? 0,
    // `opencode run` has nobody to ask, and starts its session with a rule that says so.
    headless: rules.some(({ permission, action }) => permission === "question" && action === "deny"),
    /** Set by /undo: this message and all later ones go when the next prompt comes. */
    undoneFrom: asString(asObject(session.revert).messageID),
  };
}

/** When a message was made, in either version. */
export const createdMsOf = (message: JsonObject | undefined) => asNumber(asObject(message?.time).created);

/** Stands until a model has named the session. */
const PLACEHOLDER_TITLE = /^(?:New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z$/;

export function readTitle(title: unknown): string | undefined {
  return PLACEHOLDER_TITLE.test(String(title)) ? undefined : asString(title);
}
