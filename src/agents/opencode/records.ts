// OpenCode's sessions, messages and parts: the same objects, whether they lie in a database or in files.
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";

export interface SessionInfo {
  id: string;
  title?: string;
  directory?: string;
  parentId?: string;
  version?: string;
  createdMs: number;
  headless: boolean;
  /** Set by /undo: this message and all later ones go when the next prompt comes. */
  undoneFrom?: string;
}

/** A message or a part. `data` is absent if it is damaged. */
export interface Item {
  id: string;
  data: JsonObject | undefined;
}

export interface SessionRecords {
  info: SessionInfo;
  /** Oldest first. */
  messages: Item[];
  /** Read one message at a time, since parts hold whole files and outputs. */
  partsOf(messageId: string): Item[];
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
