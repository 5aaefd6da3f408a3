const CONTROL_SEQUENCE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  /\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Removes escape sequences and every control character but newline and tab. */
export function stripControls(text: string): string {
  return text.replace(CONTROL_SEQUENCE, "");
}

/** Whether this came from decoding as UTF-8 something that is not: a binary file, or text in another encoding. */
export const isMisdecoded = (text: string) => /[\0\ufffd]/.test(text);

export function oneLine(text: string): string {
  return singleSpaced(stripControls(text)).trim();
}

/** Each run of white space becomes one space. */
export const singleSpaced = (text: string) => text.replace(/\s{2,}|[^\S ]/g, " ");

/** Cuts to at most `limit` characters, ending in an ellipsis. Redact first: half a secret is not recognised. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "");
  return `${start.trimEnd()}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** `clip`, but between words where that loses little. */
export function clipAtWord(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const space = text.lastIndexOf(" ", limit - 1);
  return space > limit / 2 ? `${text.slice(0, space).replace(/[,;:.]$/, "")}…` : clip(text, limit);
}

/** `a, b and c`. */
export function listOf(items: readonly string[], conjunction = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** `a, b and 3 more`, where `total` counts those that are not named too. */
export function listSome(named: readonly string[], total: number, noun?: string): string {
  const rest = total - named.length;
  return listOf(rest > 0 ? [...named, noun ? plural(rest, `more ${noun}`) : `${rest} more`] : named);
}

/** The end of an id, because some begin with the time. */
export const shortId = (id: string) => oneLine(id).slice(-8);

export function includesIgnoringCase(text: string, part: string): boolean {
  return text.toLowerCase().includes(part.toLowerCase());
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The first three, and how many more there are. */
export function sample(items: readonly string[]): string {
  return items.slice(0, 3).join("; ") + (items.length > 3 ? `; and ${items.length - 3} more` : "");
}

/** Swapping two neighbours counts as one edit, since that is the commonest slip. */
export function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number) => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Number.POSITIVE_INFINITY;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swap));
    }
  }
  return at(a.length, b.length);
}
