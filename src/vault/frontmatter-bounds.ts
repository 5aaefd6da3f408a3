const OPENING = /^\ufeff?\s*---[ \t]*\r?\n/;

/** The YAML between the `---` lines. */
export function frontmatterOf(text: string): string | undefined {
  const bounds = findFrontmatter(text);
  return bounds && text.slice(bounds.start, bounds.end);
}

export function editFrontmatter(text: string, edit: (yaml: string) => string): string {
  const { start = 0, end = 0 } = findFrontmatter(text) ?? {};
  return text.slice(0, start) + edit(text.slice(start, end)) + text.slice(end);
}

export function findFrontmatter(text: string): { start: number; end: number } | undefined {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const closing = /\n---[ \t]*(\r?\n|$)/g;
  closing.lastIndex = start - 1;
  const found = closing.exec(text);
  return found ? { start, end: found.index + 1 } : undefined;
}

/** A one-word property, read without a YAML parser so that a slip elsewhere in the frontmatter does not hide it. */
export function plainProperty(yaml: string, key: string): string | undefined {
  // Only in flow style can a key start mid-line. Elsewhere that would be a title that quotes one.
  const start = /^\s*\{/.test(yaml) ? "(?:^|[{,]) *" : "^";
  return new RegExp(`${start}["']?${key}["']? *:\\s+(?:[>|]-?\\s+|- )?["']?([^\\s"',}]+)`, "m").exec(yaml)?.[1];
}
