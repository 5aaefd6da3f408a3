// What a session's requests and its workers' would cost at list prices.
import type { ModelPrice } from "@pydantic/genai-prices";
import manifest from "../../package.json" with { type: "json" };
import { DAY_MS } from "../base/duration.ts";
import { ifReadable, tolerate } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { statePath } from "../base/paths.ts";
import type { Price, Settings } from "../context.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";
import type { SessionFacts, SessionRef } from "../sessions/session.ts";
import { findWorker, toRef } from "../sessions/store.ts";
import { isUnderRecorded, type UsageRow } from "../sessions/usage.ts";

export const UNKNOWN_MODEL = "unknown";
/** These spell the makers' models in their own ways. */
const RESELLERS = ["aws", "openrouter", "google"];

export interface Spending {
  usage: UsageRow[];
  /** Some tokens were never recorded, or a worker's transcript has gone. */
  isPartial: boolean;
}

export interface Family {
  catalog: { describe(worker: SessionRef): { facts: SessionFacts } };
  /** The workers that are listed as sessions and name this parent, which need not name them. */
  childrenOf(id: string): SessionRef[];
}

/** That of the session's workers, and of theirs. A worker whose rows lie in its parent's file is in the parent's usage. */
export function spendingOfWorkers(ref: SessionRef, facts: SessionFacts, family: Family): Spending {
  const spending: Spending = { usage: [], isPartial: false };
  const members = new Map<string, SessionRef | undefined>([[ref.id, ref]]);
  for (const [id, member] of members) {
    if (member?.inlineWorker) continue;
    const own = member === ref ? facts : member && ifReadable(() => family.catalog.describe(member).facts);
    spending.isPartial ||= !own || (member !== ref && isUnderRecorded(own));
    if (!member || !own) continue;
    if (member !== ref) spending.usage.push(...own.usage.map((row) => ({ ...row, isDelegated: true })));
    const inFolder = ifReadable(() => member.store.listWorkers?.(member) ?? []);
    spending.isPartial ||= !inFolder;
    for (const worker of [...family.childrenOf(id), ...(inFolder ?? []).map((one) => toRef(one, member, member.store))])
      if (!members.has(worker.id)) members.set(worker.id, worker);
    const find = (named: string) => ifReadable(() => findWorker(member, named));
    for (const named of own.workers ?? []) if (!members.has(named)) members.set(named, find(named));
  }
  return spending;
}

export type Cost = ReturnType<typeof costOf>;

/** `dollars` is for the models that have a price, and undefined if only others were used. */
export function costOf(usage: UsageRow[], prices: Settings["prices"]) {
  const unpriced = new Set<string>();
  let dollars = 0;
  for (const row of usage) {
    const price = priceOf(row, prices);
    if (price === undefined) unpriced.add(row.model ?? UNKNOWN_MODEL);
    else dollars += price;
  }
  return { dollars: dollars === 0 && unpriced.size > 0 ? undefined : dollars, unpriced: [...unpriced] };
}

/** In dollars. Undefined if the model has no price. */
export function priceOf(row: UsageRow, prices?: Settings["prices"]): number | undefined {
  const { model = UNKNOWN_MODEL, context = 0, input = 0, cached = 0, written = 0, writtenForHour = 0 } = row;
  const rates = (prices && ownRates(model, prices)) ?? listRates(model, row.timeMs ?? Date.now());
  if (!rates) return undefined;
  const rateOf = (key: string) => {
    const rate = rates[key];
    return typeof rate === "object" ? (rate.tiers.findLast(({ start }) => context > start)?.price ?? rate.base) : rate;
  };
  const inputRate = rateOf("input_mtok") ?? 0;
  const writeRate = rateOf("cache_write_mtok") ?? inputRate;
  const perMillion =
    Math.max(0, input - cached - written) * inputRate +
    cached * (rateOf("cache_read_mtok") ?? inputRate) +
    Math.max(0, written - writtenForHour) * writeRate +
    writtenForHour * (rateOf("cache_write_1h_mtok") ?? writeRate) +
    (row.output ?? 0) * (rateOf("output_mtok") ?? 0);
  return perMillion / 1e6;
}

/** Many sessions cost less than a cent. */
export const roundDollars = (dollars: number) => Number(dollars.toFixed(4));

function ownRates(model: string, prices: Record<string, Price>): ModelPrice | undefined {
  const name = [model, model.replace(/-\d{8}$/, "")].find((one) => Object.hasOwn(prices, one));
  const price = name ? prices[name] : undefined;
  if (!price) return undefined;
  const { input, output, cacheRead, cacheWrite } = price;
  return { input_mtok: input, output_mtok: output, cache_read_mtok: cacheRead, cache_write_mtok: cacheWrite };
}

/** Null where the list has no price. */
type KnownRates = [key: string, rates: ModelPrice | null][];

const knownRates = new Map<string, ModelPrice | null>();

/** A model whose price has ever changed takes one for each day of a report. */
const MAX_KEPT_RATES = 1000;
const checksumOf = (rates: unknown) =>
  shortHash(JSON.stringify([manifest.devDependencies["@pydantic/genai-prices"], rates]));

/** The checksum fails for damage, and for the answers of another release of the list. */
const RATES_FORMAT: StateFormat<{ rates: KnownRates; checksum: string }> = {
  check: ({ rates, checksum }) =>
    checksum === checksumOf(rates) ? { rates: rates as KnownRates, checksum } : undefined,
};

/**
 * Takes up the price list's last answers, since it takes twice as long to load as Node takes to start. Gives a function
 * that keeps any new ones. That is only a short cut, so a full disk is no error here.
 */
export function recallRates(llmDir: string): () => void {
  const file = statePath(llmDir, "rates.json");
  for (const entry of ifReadable(() => peekState(file, RATES_FORMAT))?.rates ?? []) knownRates.set(...entry);
  const recalled = knownRates.size;
  return () => {
    const rates = [...knownRates].slice(-MAX_KEPT_RATES);
    if (knownRates.size > recalled)
      tolerate(() => writeState(file, RATES_FORMAT, { rates, checksum: checksumOf(rates) }));
  };
}

/** Asking the library about each request would take longer than reading it, so an answer is kept while it holds. */
function listRates(model: string, timeMs: number): ModelPrice | undefined {
  const key = knownRates.has(model) ? model : `${model}\n${Math.floor(timeMs / DAY_MS)}`;
  if (knownRates.has(key)) return knownRates.get(key) ?? undefined;
  // Loaded here, since it is large and most commands price nothing.
  const { calcPrice }: typeof import("@pydantic/genai-prices") = require("@pydantic/genai-prices");
  const ask = (providerId?: string) => calcPrice({}, model, { providerId, timestamp: new Date(timeMs) });
  const found = RESELLERS.reduce((known, reseller) => known ?? ask(reseller), ask());
  const all = found?.model.prices;
  if (!Array.isArray(all)) knownRates.set(model, found?.model_price ?? null);
  else if (all.every(({ constraint }) => constraint?.type !== "time_of_date"))
    knownRates.set(key, found?.model_price ?? null);
  return found?.model_price;
}
