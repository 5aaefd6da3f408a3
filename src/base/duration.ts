export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = { w: 7 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1 };
const TERM = /(\d{1,9}(?:\.\d{1,9})?) *(ms|[wdhms]) */gy;

export const DURATION_EXAMPLES = "500ms, 90s, 1h30m or 2d";

/** Reads `1h30m` as milliseconds. A bare number is refused, since its unit would be a guess. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim().toLowerCase();
  let totalMs = 0;
  let consumed = 0;
  for (const [term, amount, unit = ""] of trimmed.matchAll(TERM)) {
    totalMs += Number(amount) * (UNIT_MS[unit] ?? 0);
    consumed += term.length;
  }
  return consumed > 0 && consumed === trimmed.length ? Math.round(totalMs) : undefined;
}

/** The two largest units, in a form that `parseDuration` reads: `1h30m`, `2.5s`, `40ms`. */
export function formatDuration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.round(ms)}ms`;
  if (ms < MINUTE_MS) return `${Math.floor(ms / 100) / 10}s`;
  const [large, small] = ms < HOUR_MS ? ["m", "s"] : ms < DAY_MS ? ["h", "m"] : ["d", "h"];
  const [largeMs = 1, smallMs = 1] = [UNIT_MS[large], UNIT_MS[small]];
  const rest = Math.floor((ms % largeMs) / smallMs);
  return `${Math.floor(ms / largeMs)}${large}${rest ? `${rest}${small}` : ""}`;
}

/** In its largest unit alone: `2h`. */
export function roughDuration(ms: number): string {
  const unitMs = [DAY_MS, HOUR_MS, MINUTE_MS].find((unit) => ms >= unit) ?? SECOND_MS;
  return formatDuration(Math.max(unitMs, ms - (ms % unitMs)));
}
