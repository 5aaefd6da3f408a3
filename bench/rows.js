// The rows that benchmarks yield, and the table that they make. A row with no `limit` is there for comparison.

/** `ms` as a multiple of `baselineMs`, the time of whatever `against` names. */
export function ratioRow(work, { ms, baselineMs, against, limit }) {
  const value = ms / baselineMs;
  const measured = `${Math.round(ms)} ms against ${Math.round(baselineMs)} ms`;
  return { work, measured, value, limit, result: `${value.toFixed(2)} × ${against}`, unit: "×" };
}

/** The share of `total` that was missed, in per cent. */
export function missesRow(work, { found, total, limit }) {
  const value = (100 * (total - found)) / total;
  return {
    work,
    measured: `${found} of ${total} found`,
    value,
    limit,
    result: `${Math.round(value)} % missed`,
    unit: "%",
  };
}

export function megabytesRow(work, { measured, mb, limit }) {
  return { work, measured, value: mb, limit, result: `${Math.round(mb)} MB`, unit: "MB" };
}

export const memoryRow = (work, { peakMb, limit }) =>
  megabytesRow(work, { measured: "peak memory", mb: peakMb, limit });

/** A value that is not a number misses too. */
export const isMissed = ({ value, limit }) => limit !== undefined && !(value <= limit);

export function renderTable(rows) {
  const limitOf = (row) =>
    row.limit === undefined ? "" : `${row.limit} ${row.unit}${isMissed(row) ? " **missed**" : ""}`;
  return [
    ["Work", "Measured", "Result", "Limit"],
    ["---", "---", "---", "---"],
    ...rows.map((row) => [row.work, row.measured, row.result, limitOf(row)]),
  ]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
