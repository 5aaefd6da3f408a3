// Builds a long regular expression from named parts.

/** The source of a group that matches any of the patterns. */
export function anyOf(...patterns: (RegExp | string)[]): string {
  return `(?:${patterns.map((pattern) => (typeof pattern === "string" ? pattern : pattern.source)).join("|")})`;
}

/** One pattern that matches whatever any of these does. Their own flags do not count. */
export function matchAny(patterns: readonly RegExp[], flags = ""): RegExp {
  return new RegExp(anyOf(...patterns), flags);
}
