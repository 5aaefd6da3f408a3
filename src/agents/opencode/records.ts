// OpenCode's sessions, messages and parts: the same objects, whether they lie in a database or in files.
import { HOUR_MS } from "../../base/duration.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";

export interface SessionInfo {
  id: string;
  title?: string;
  directory?: string;
  parentId?: string;
  version?: string;
  createdMs: number;
  updatedMs: number;
  headless: boolean;
  /** Set by /undo: this message and all later ones go when the next prompt comes. */
  undoneFrom?: string;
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
export const clockOf = (id: string) => Number(`0x${id.slice(4, 13)}`);

/** Negative if `later` is before `earlier`. Either may be a whole time. */
export function clockDistanceMs(earlier: number, later: number): number {
  return ((((later - earlier) % 2 ** 36) + 3 * 2 ** 35) % 2 ** 36) - 2 ** 35 || 0;
}

/** Stands until a model has named the session. */
const PLACEHOLDER_TITLE = /^(?:New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z$/;

export function readTitle(title: unknown): string | undefined {
  return PLACEHOLDER_TITLE.test(String(title)) ? undefined : asString(title);
}

/** `opencode run` has nobody to ask, and starts its session with a rule that says so. */
export function isHeadless(permissionRules: unknown): boolean {
  return asArray(permissionRules)
    .map(asObject)
    .some(({ permission, action }) => permission === "question" && action === "deny");
}
