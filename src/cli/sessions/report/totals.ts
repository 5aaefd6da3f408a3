// A report's numbers, in words and as the table of `--by`.
import { groupBy } from "../../../base/group.ts";
import { capitalise } from "../../../base/prose.ts";
import { listOf, plural } from "../../../base/text.ts";
import { localDate } from "../../../base/time.ts";
import { UNKNOWN_MODEL } from "../../../catalog/cost.ts";
import type { Layout } from "./layout.ts";
import { isWorker, type Share, type Stint, sumUp, type Totals } from "./stints.ts";

export const projectOf = ({ session }: Stint) => session.project ?? "No project";
export const branchOf = ({ branch }: Stint, share?: Share) => share?.commit?.branch ?? branch ?? "No branch";

/** Time and commits belong to no model. */
const KEYS = {
  day: (_, { timeMs }) => localDate(timeMs),
  project: projectOf,
  branch: (stint, share) => `${projectOf(stint)}\n${branchOf(stint, share)}`,
  agent: ({ session }) => session.agent ?? "unknown",
  model: (_, { model, output_tokens }) => (output_tokens === undefined ? undefined : (model ?? UNKNOWN_MODEL)),
} satisfies Record<string, (stint: Stint, share: Share) => string | undefined>;
export type Key = keyof typeof KEYS;

export const totalsOf = (stints: Stint[]) => sumUp(stints.flatMap(({ shares }) => shares));

/** Days are in order, and all else dearest first. A branch's row names its project too. */
export function totalsBy(by: Key, stints: Stint[]) {
  const pieces = stints.flatMap((stint) => stint.shares.map((share) => ({ share, key: KEYS[by](stint, share) })));
  const rows = [...groupBy(pieces, ({ key }) => key)].flatMap(([key, own]) => {
    const shares = own.map(({ share }) => share);
    const sessions = new Set(shares.flatMap(({ session }) => (isWorker(session) ? [] : session))).size;
    return key ? { names: key.split("\n"), sessions, ...sumUp(shares, { withWorkersTokens: by === "model" }) } : [];
  });
  if (by === "day") return rows.sort((a, b) => (a.names < b.names ? -1 : 1));
  return rows.sort((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || b.output_tokens - a.output_tokens);
}

export function renderTable(by: Key, stints: Stint[], layout: Layout): string {
  const rows = totalsBy(by, stints);
  const isOneProject = by === "branch" && new Set(stints.map(projectOf)).size === 1;
  const cellsOf = (row: (typeof rows)[number]) => [
    layout.plain(row.names.slice(isOneProject ? 1 : 0).join(": ")),
    String(row.sessions),
    ...(by === "model" ? [] : [describeMinutes(row.minutes), String(row.commits)]),
    ...[row.input_tokens, row.output_tokens].map((tokens) => (row.tokens_under_recorded ? "≥" : "") + compact(tokens)),
    describeCost(row, "≥"),
  ];
  const head = [capitalise(by), "Sessions", ...(by === "model" ? [] : ["Time", "Commits"]), "In", "Out", "Cost"];
  // Bars of cost would hide the work of a model with no price.
  const isPriced = rows.every(({ cost_usd }) => cost_usd !== null) && rows.some(({ cost_usd }) => cost_usd);
  const sizes = rows.map((row) => (isPriced ? (row.cost_usd ?? 0) : row.output_tokens));
  return layout.table([head, ...rows.map(cellsOf)], sizes);
}

/** Such as `2 sessions, 1h 10m, 3 commits, $4.20`. */
export function describeWork(stints: Stint[], totals = totalsOf(stints)): string {
  const commits = totals.commits > 0 ? [plural(totals.commits, "commit")] : [];
  const sessions = plural(stints.filter(({ session }) => !isWorker(session)).length, "session");
  return [sessions, describeMinutes(totals.minutes), ...commits, describeCost(totals)].join(", ");
}

export function describeTokens({ input_tokens, cached_tokens, output_tokens, tokens_under_recorded }: Totals): string {
  const floor = (count: number) => (tokens_under_recorded ? "at least " : "") + compact(count);
  return `Tokens: ${floor(input_tokens)} in (${compact(cached_tokens)} cached), ${floor(output_tokens)} out.`;
}

export function explainCost(stints: Stint[], { unpriced_models, under_recorded }: Totals, layout: Layout): string {
  const orphans = stints.filter(({ session }) => isWorker(session));
  const sentences = ["Costs are estimates at API list prices."];
  const workers = `${plural(orphans.length, "worker")} of sessions that have gone`;
  if (orphans.length > 0) sentences.push(`They include ${workers} (${describeCost(totalsOf(orphans))}).`);
  if (under_recorded) sentences.push("Some sessions or their workers left no full record of their tokens.");
  const unpriced = listOf(unpriced_models.map((model) => layout.plain(model)));
  if (unpriced) sentences.push(`No price is known for ${unpriced}. Add one to \`prices\` in the config.`);
  return sentences.join(" ");
}

export function describeCost({ cost_usd, unpriced_models, under_recorded }: Totals, atLeast = "at least "): string {
  if (cost_usd === null) return "unpriced";
  const isFloor = under_recorded || unpriced_models.length > 0;
  if (cost_usd > 0 && cost_usd < 0.01) return `${isFloor ? atLeast : ""}$${cost_usd}`;
  return `${isFloor ? atLeast : ""}$${cost_usd.toFixed(2).replace(/\B(?=(?:\d{3})+\.)/g, ",")}`;
}

export const describeMinutes = (minutes: number) =>
  minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${String(minutes % 60).padStart(2, "0")}m`;

/** `Intl.NumberFormat` takes longer to start than a report takes to print. */
function compact(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const power = Math.min(Math.floor((String(rounded).length - 1) / 3), 4);
  return `${rounded / 1000 ** power}${["", "K", "M", "B", "T"][power]}`;
}
