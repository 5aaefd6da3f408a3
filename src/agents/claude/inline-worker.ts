import { fingerprint } from "../../base/hash.ts";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { textsOf } from "../../sessions/content.ts";

export interface InlineWorkerState {
  /** Of the prompt that the worker was given, until its first row shows up. */
  awaitedPrompt?: number;
  lastUuid?: string;
}

/** Claude Code 1 mixes its workers' rows into the main file. Picks out those of the worker that `callId` started. */
export function isRowOfWorker(state: InlineWorkerState, row: JsonObject, callId: string): boolean {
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
