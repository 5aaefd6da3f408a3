// A plan is a Markdown file that the model writes and edits. The call that puts it before the user only names it.

import path from "node:path";
import { fingerprint } from "../../base/hash.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { isBlank } from "../../sessions/content.ts";
import type { EventLog, RowPlace } from "../../sessions/event-log.ts";
import { pushBounded, take } from "../../sessions/recent.ts";

export interface PlanState {
  /** For each recent Markdown file, by a fingerprint of its name, the call that last changed it. */
  drafts?: { name: number; place: RowPlace; index: number }[];
}

/** `index` is the call's place among those of the row being read. */
export function noteDraft(log: EventLog, state: PlanState, call: JsonObject, index: number): void {
  const file = changedFile(call);
  if (!file?.endsWith(".md") || call.status !== "success") return;
  const name = fingerprint(file);
  state.drafts ??= [];
  take(state.drafts, (draft) => draft.name === name);
  pushBounded(state.drafts, { name, place: { ...log.place }, index });
}

/** The calls in `before` belong to the same reply, and may not have run yet. */
export function showPlan(log: EventLog, state: PlanState, call: JsonObject, before: JsonObject[]): void {
  const file = path.basename(asString(asObject(call.args).plan_filename) ?? "");
  const draft = state.drafts?.find(({ name }) => name === fingerprint(file));
  const drafted = draft ? [asObject(asArray(log.rowAt(draft.place).toolCalls)[draft.index])] : [];
  const text = [...drafted, ...before.filter((other) => changedFile(other) === file)].reduce(applyChange, "");
  if (!isBlank(text)) log.emit({ kind: "reply", text: text.trim(), form: "plan" });
}

function changedFile({ name, args }: JsonObject): string | undefined {
  return name === "write_file" || name === "replace" ? path.basename(String(asObject(args).file_path)) : undefined;
}

function applyChange(text: string, { args, resultDisplay }: JsonObject): string {
  const { content, old_string: from, new_string: to } = asObject(args);
  const whole = asString(asObject(resultDisplay).newContent) ?? asString(content);
  return whole ?? text.replaceAll(String(from), () => String(to));
}
