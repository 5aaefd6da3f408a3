const MAX_REMEMBERED = 2000;

/** Spares a pure function of text the work of repeating itself. It forgets from time to time, and skips long texts. */
export function remembering<Result>(compute: (text: string) => Result, maxChars = 200): (text: string) => Result {
  const known = new Map<string, { result: Result }>();
  return (text) => {
    if (text.length > maxChars) return compute(text);
    let entry = known.get(text);
    if (!entry) {
      if (known.size >= MAX_REMEMBERED) known.clear();
      entry = { result: compute(text) };
      known.set(text, entry);
    }
    return entry.result;
  };
}
