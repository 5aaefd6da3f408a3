import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../base/json.ts";

/** Loaded at first use, since finding and searching notes takes no parser. */
const jsYaml = (): typeof import("js-yaml") => require("js-yaml");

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

export function renderFrontmatter(properties: object): string {
  return `---\n${renderProperties(properties)}---\n`;
}

function renderProperties(properties: object): string {
  const { dump } = jsYaml();
  const style = { lineWidth: -1, skipInvalid: true };
  const yaml = dump(properties, style);
  if (!yaml.includes("<%")) return yaml;
  // Templater runs `<%` wherever it stands. Escaped in a double-quoted string, it is inert and still reads back.
  return dump(properties, { ...style, forceQuotes: true, quoteStyle: "double" }).replaceAll("<%", "<\\x25");
}

/** Undefined if the YAML is not a valid mapping. Dates stay text, however they are quoted. */
export function parseProperties(yaml: string): JsonObject | undefined {
  const { load, CORE_SCHEMA } = jsYaml();
  try {
    const value: unknown = load(yaml, { schema: CORE_SCHEMA });
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Changes the lines of one property and no others, so that the user's order, quoting and comments stay. A new one goes
 * above the property `above`. Undefined if that cannot be done safely.
 */
export function setProperty(yaml: string, key: string, value: unknown, above = key): string | undefined {
  return setProperties(yaml, { [key]: value }, above);
}

/** `setProperty` for all of them or none, which parses the YAML twice however many there are. */
export function setProperties(yaml: string, values: Record<string, unknown>, above: string): string | undefined {
  const before = parseProperties(yaml);
  if (!before) return undefined;
  let edited = yaml;
  for (const [key, value] of Object.entries(values)) {
    const exists = key in before;
    const lines = new RegExp(`^["']?${exists ? key : above}["']? *:.*\\r?\\n(?:(?:[ \\t]|- ).*\\r?\\n)*`, "m").exec(
      edited,
    );
    if (!lines || (exists && countHashes(lines[0]) > countHashes(JSON.stringify(before[key]) ?? ""))) return undefined;
    const rendered = renderProperties({ [key]: value }).replaceAll("\n", lines[0].endsWith("\r\n") ? "\r\n" : "\n");
    edited = edited.slice(0, lines.index) + rendered + edited.slice(lines.index + (exists ? lines[0].length : 0));
  }
  return isDeepStrictEqual(parseProperties(edited), { ...before, ...values }) ? edited : undefined;
}

/** A `#` that is not part of the value starts a comment. */
function countHashes(text: string): number {
  return text.split("#").length - 1;
}
