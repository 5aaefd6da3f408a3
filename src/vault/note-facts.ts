// What a note's properties say of its session. Vaults are synced and edited, so any value may be absent or forged.
import { AGENT_NAMES, AGENTS, type AgentName } from "../agents/registry.ts";
import { asObject, type JsonObject } from "../base/json.ts";
import { oneLine } from "../base/text.ts";
import { parseTime } from "../base/time.ts";
import { parseProperties } from "./frontmatter.ts";
import { frontmatterOf } from "./frontmatter-bounds.ts";

export const NOTE_NUMBERS = ["minutes", "commits", "input_tokens", "cached_tokens", "output_tokens"] as const;
export type NoteNumbers = Partial<Record<(typeof NOTE_NUMBERS)[number], number>>;

/** Each text is one line with no control characters. It is not redacted. */
export interface NoteFacts {
  /** Only an agent that this release knows. */
  agent?: AgentName;
  title?: string;
  project?: string;
  cwd?: string;
  startedMs?: number;
  updatedMs?: number;
  /** Who wrote the brief. */
  brief?: string;
  numbers: NoteNumbers;
}

/** A key, and its value if that is one line that needs no parser. */
const PROPERTY = /^(\w+):(?: (?:'([^'\n]*)'|(?!null\r?$)([\w/][^\n#]*?))\r?\n(?![ \t]))?/gm;

export function readNoteFacts(head: string): NoteFacts {
  const yaml = frontmatterOf(head) ?? "";
  const get = createPropertyReader(yaml);
  const text = (key: string) => {
    const value = get(key);
    return (typeof value === "string" || typeof value === "number" ? oneLine(String(value)) : "") || undefined;
  };
  const date = text("date") ?? "";
  const startedMs = timeOf(`${date}T${text("time")}`) ?? timeOf(date);
  const numbers: NoteNumbers = {};
  for (const key of NOTE_NUMBERS) numbers[key] = countOf(text(key));
  return {
    agent:
      AGENT_NAMES.find((name) => name === text("agent")) ??
      AGENT_NAMES.find((name) => yaml.includes(`${AGENTS[name].label}-session`)),
    title: text("session"),
    project: text("project"),
    cwd: text("cwd"),
    startedMs,
    updatedMs: timeOf(text("updated")) ?? startedMs,
    brief: text("brief"),
    get numbers() {
      // Older notes have only the nested count.
      return { ...numbers, output_tokens: numbers.output_tokens ?? countOf(asObject(get("tokens")).output) };
    },
  };
}

/** Parsing YAML would be most of the cost of listing a large vault, and one slip in it would hide every property. */
function createPropertyReader(yaml: string): (key: string) => unknown {
  const simple = new Map<string | undefined, string | undefined>();
  for (const [, key, quoted, plain] of yaml.matchAll(PROPERTY)) simple.set(key, quoted ?? plain);
  let parsed: JsonObject | undefined;
  return (key) => {
    if (simple.get(key) !== undefined || (simple.has("session_id") && !simple.has(key))) return simple.get(key);
    parsed ??= parseProperties(yaml) ?? {};
    return parsed[key];
  };
}

const timeOf = (text = "") => (/^\d{4}-/.test(text) ? parseTime(text, "start") : undefined);
const countOf = (value: unknown) => (/^\d{1,15}$/.test(String(value)) ? Number(value) : undefined);
