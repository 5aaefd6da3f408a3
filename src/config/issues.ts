// Words zod's findings as sentences that name the key, the cause and the fix.
import * as z from "zod";
import { suggest } from "./suggest.ts";

export type KeyPath = readonly PropertyKey[];

/** Gathers the problems of a whole config, so that one run shows them all. */
export class Problems {
  readonly list: string[] = [];

  add(path: KeyPath, message: string): undefined {
    this.list.push(path.length > 0 ? `${dotted(path)}: ${message}` : message);
  }

  /** The parsed value, or undefined after noting why there is none. */
  check<Value>(schema: z.ZodType<Value>, input: unknown, path: KeyPath = []): Value | undefined {
    // Each schema is used once, so compiling it would only cost time.
    const result = schema.safeParse(input, { error: explain, jitless: true });
    for (const issue of result.error?.issues ?? []) {
      const at = [...path, ...issue.path];
      if (issue.code !== "unrecognized_keys") this.add(at, issue.message);
      else
        for (const [index, line] of issue.message.split("\n").entries())
          this.add([...at, issue.keys[index] ?? ""], line);
    }
    return result.data;
  }
}

const KINDS: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
  object: "an object",
  record: "an object",
  string: "a string",
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    return issue.keys.map((key) => unknownKey(key, known)).join("\n");
  }
  if (issue.code === "invalid_type") {
    const kind = KINDS[issue.expected] ?? issue.expected;
    return issue.input === undefined ? `Missing. Give ${kind}.` : `Expected ${kind}, not ${show(issue.input)}.`;
  }
  if (issue.code === "invalid_value") {
    const fix = suggest(typeof issue.input === "string" ? issue.input : "", issue.values.map(String));
    return issue.input === undefined ? `Missing. ${fix}` : `Cannot be ${show(issue.input)}. ${fix}`;
  }
  return undefined;
}

export function unknownKey(key: string, known: string[]): string {
  return `Unknown key. ${suggest(key, known)}`;
}

/** A string is shown whole or not at all, since redaction would not recognise a secret that was cut. */
export function show(value: unknown): string {
  if (typeof value === "string")
    return value.length > 120 ? `a string of ${value.length} characters` : JSON.stringify(value);
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** `jobs.backup.on[0]` */
function dotted(path: KeyPath): string {
  const step = (key: PropertyKey) => (typeof key === "string" && /^[\w-]+$/.test(key) ? `.${key}` : `[${show(key)}]`);
  return path.map(step).join("").replace(/^\./, "");
}
