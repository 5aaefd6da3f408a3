// What a note's properties say of its session. Vaults are synced and edited, so any value may be absent or forged.
import { AGENT_NAMES, AGENTS } from "../agents/registry.ts";
import { MINUTE_MS } from "../base/duration.ts";
import { oneLine } from "../base/text.ts";
import { parseTime } from "../base/time.ts";
import { frontmatterOf } from "./frontmatter.ts";

export const NOTE_NUMBERS = [
  "minutes",
  "commits",
  "input_tokens",
  "cached_tokens",
  "output_tokens",
  "cost_usd",
] as const;
export type NoteNumbers = Partial<Record<(typeof NOTE_NUMBERS)[number], number>>;

/** Each text is one line with no control characters. It is not redacted. */
export type NoteFacts = ReturnType<typeof readNoteFacts>;

const ZONE_STEP_MS = 15 * MINUTE_MS;
const MAX_ZONE_SHIFT_MS = 26 * 60 * MINUTE_MS;

/** A key and all of its value, which a formatter may have folded over several lines. */
const PROPERTY = /^["']?(\w+)["']? *:(.*(?:\r?\n[ \t].*)*)/gm;

export function readNoteFacts(head: string) {
  // No YAML parser: it would be most of the cost of listing a large vault, and one slip would hide every property.
  const values = new Map([...(frontmatterOf(head) ?? "").matchAll(PROPERTY)].map(([, key, value]) => [key, value]));
  const text = (key: string) => oneLine(unquote(values.get(key)?.trim() ?? "")) || undefined;
  const date = text("date") ?? "";
  const [, savedEntries, , lastEntryMs] = text("agentcron")?.split(";") ?? [];
  const shiftMs = zoneShiftMs(timeOf(text("updated")), Number(lastEntryMs));
  const instantOf = (localTime: string | undefined) => {
    const ms = timeOf(localTime);
    return ms && ms - shiftMs;
  };
  const startedMs = instantOf(`${date}T${text("time")}`) ?? instantOf(date);
  const numbers: NoteNumbers = {};
  for (const key of NOTE_NUMBERS) numbers[key] = countOf(text(key));
  // Older notes have only the nested count.
  numbers.output_tokens ??= countOf(/\boutput: (\d+)/.exec(values.get("tokens") ?? "")?.[1]);
  return {
    agent:
      AGENT_NAMES.find((name) => name === text("agent")) ??
      AGENT_NAMES.find((name) => frontmatterOf(head)?.includes(`${AGENTS[name].label}-session`)),
    title: text("session"),
    project: text("project"),
    cwd: text("cwd"),
    branch: text("branch"),
    startedMs,
    updatedMs: instantOf(text("updated")) ?? startedMs,
    /** How far the note has got, by its record. */
    savedEntries: countOf(savedEntries),
    numbers,
    model: text("model"),
    unpricedModels: text("unpriced_models"),
    isUnderRecorded: text("under_recorded") === "true",
  };
}

/**
 * A note's times name no zone, and it may have been written in another. Its record has the instant of its last entry,
 * so if `updated` seems to lie a whole number of quarter hours from that, the zones differ by as much.
 */
function zoneShiftMs(updatedMs = Number.NaN, lastEntryMs: number): number {
  const apartMs = updatedMs - lastEntryMs;
  const shiftMs = Math.round(apartMs / ZONE_STEP_MS) * ZONE_STEP_MS;
  return Math.abs(apartMs - shiftMs) <= MINUTE_MS && Math.abs(shiftMs) <= MAX_ZONE_SHIFT_MS ? shiftMs : 0;
}

/** Empty for a value that is no text, such as a list. */
export function unquote(value: string): string {
  if (value.startsWith("'")) return value.slice(1, value.lastIndexOf("'")).replaceAll("''", "'");
  if (value.startsWith('"')) return value.slice(1, value.lastIndexOf('"')).replace(ESCAPE, decodeEscape);
  if (/^[>|]/.test(value)) return value.replace(/^\S+/, "");
  return /^(?:[[{#]|- |null$|~$)/.test(value) ? "" : value.replace(/ #.*/, "");
}

const ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|\r?\n\s*|.)/g;

/** Those of one letter stand for white space or a control character. One at the end of a line joins it to the next. */
function decodeEscape(sequence: string): string {
  if (sequence.includes("\n")) return "";
  if (sequence.length > 2) return String.fromCodePoint(Number.parseInt(sequence.slice(2), 16));
  return /\w/.test(sequence) ? " " : sequence.slice(1);
}

const timeOf = (text = "") => (/^\d{4}-/.test(text) ? parseTime(text, "start") : undefined);
const countOf = (text = "") => (/^\d{1,15}(?:\.\d+)?$/.test(text) ? Number(text) : undefined);
