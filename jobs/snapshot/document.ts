// The snapshot file. Its first keys are those of resume-after-reboot/v1; `outside` and a row's `match`, `was`,
// `dropped_flags` and `tmux` are ours.

import path from "node:path";
import type { Activity } from "../../src/agents/client.ts";
import { type AgentName, isAgentName } from "../../src/agents/registry.ts";
import { Failure } from "../../src/base/errors.ts";
import { asArray, asNumber, asObject, asString, isObject, type JsonObject } from "../../src/base/json.ts";
import { clip, oneLine } from "../../src/base/text.ts";
import { localTimestamp } from "../../src/base/time.ts";
import { SNAPSHOT_SCHEMA as SCHEMA } from "../../src/live/outside.ts";
import { MAX_DOCUMENT_BYTES, readDocument } from "../../src/os/files.ts";

const MATCHES = ["exact", "title", "guess", "none"] as const;
const ACTIVITIES: readonly Activity[] = ["working", "waiting", "idle"];

export type Snapshot = ReturnType<typeof createSnapshot>;

export interface Row {
  slot: number;
  name: string;
  /** An agent's name, `command` or `shell`. */
  tool: string;
  command: string | null;
  cwd: string;
  session_id: string | null;
  note: string;
  restore_default?: boolean;
  match?: (typeof MATCHES)[number];
  /** What the agent was doing. Absent if it gave no sign, and from the files of older releases. */
  was?: Activity;
  dropped_flags?: string[];
  /** Absent from files that other programs wrote. */
  tmux?: PanePlace;
  /** An agent that had no pane. The file has these under `outside`, which other programs ignore. */
  isOutside?: boolean;
}

/** Each row carries all of its place, so that rows can be merged, filtered and deleted by hand. */
export type PanePlace = NonNullable<ReturnType<typeof parsePlace>>;

export function isAgentRow(row: Row): row is Row & { tool: AgentName } {
  return isAgentName(row.tool);
}

/** Its session was identified, and not guessed. */
export function isSure({ match }: Row): boolean {
  return match === "exact" || match === "title";
}

export function createSnapshot(rows: Row[], capturedMs: number, session = rows[0]?.tmux?.session ?? "main") {
  return { schema: SCHEMA, captured: localTimestamp(capturedMs), backend: "tmux", session, rows } as const;
}

export function numberRows(rows: readonly Row[]): Row[] {
  return rows.map((row, position) => ({ ...row, slot: position + 1 }));
}

/** ASCII only, so that it reads the same in any locale. */
export function renderSnapshot({ rows, ...heading }: Snapshot): string {
  const outside = rows.flatMap(({ isOutside, ...row }) => (isOutside ? row : []));
  const snapshot = { ...heading, rows: rows.filter((row) => !row.isOutside), ...(outside.length > 0 && { outside }) };
  const toEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = `${JSON.stringify(snapshot, null, 2).replace(/[\x7f-\uffff]/g, toEscape)}\n`;
  if (text.length <= MAX_DOCUMENT_BYTES) return text;
  throw new Failure("The snapshot would be over the limit of 10 MB, so it was not written. Use --tmux-session.");
}

/** Undefined if there is no such file. */
export function readSnapshot(file: string): Snapshot | undefined {
  const text = readDocument(file);
  return text === undefined ? undefined : parseSnapshot(text, file);
}

/** A row that lacks something is kept, with that part empty, so that restore can say what is wrong with it. */
export function parseSnapshot(text: string, file: string): Snapshot {
  const damaged = (cause: string) =>
    new Failure(`${file} is damaged: ${cause}. \`agentcron restore --list\` shows earlier snapshots.`);
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    // The parser's own message can quote the file, secrets and all.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const where = position ? ` (line ${text.slice(0, Number(position)).split("\n").length})` : "";
    throw damaged(text.trim() === "" ? "it is empty" : `it is not valid JSON in UTF-8${where}`);
  }
  if (!isObject(stored)) throw damaged("it is not a JSON object");
  const schema = asWord(stored.schema);
  if (schema !== SCHEMA) {
    const found = schema ? `the schema "${clip(oneLine(schema), 60)}"` : "no schema";
    const hint = schema === "resume-after-reboot/v2" ? " That is a herdr snapshot: restore it with herdr-reboot." : "";
    throw new Failure(`${file} has ${found}, but only "${SCHEMA}" can be restored.${hint}`);
  }
  if (stored.rows !== undefined && !Array.isArray(stored.rows)) throw damaged('"rows" is not a list');
  const rows = asArray(stored.rows).map((row, position) => parseRow(asObject(row), position));
  return {
    schema: SCHEMA,
    captured: asString(stored.captured)?.trim() ?? "",
    backend: "tmux",
    session: asText(stored.session) ?? "main",
    rows: [...rows, ...parseOutside(asArray(stored.outside), rows.length)],
  };
}

/** Those without a slot are numbered on from `lastSlot`. */
export function parseOutside(stored: readonly unknown[], lastSlot = 0): Row[] {
  return stored.map((row, position) => ({ ...parseRow(asObject(row), lastSlot + position), isOutside: true }));
}

function parseRow(row: JsonObject, position: number): Row {
  const droppedFlags = asArray(row.dropped_flags).flatMap((flag) => asText(flag) ?? []);
  return {
    slot: asIndex(row.slot) ?? position + 1,
    name: asText(row.name) ?? "",
    tool: asWord(row.tool) ?? "command",
    command: asText(row.command)?.trim() || null,
    cwd: asText(row.cwd) ?? "",
    session_id: asWord(row.session_id) ?? null,
    note: asString(row.note) ?? "",
    // Only a plain yes may start a command unasked.
    restore_default: row.restore_default === undefined ? undefined : row.restore_default === true,
    match: MATCHES.find((match) => match === asWord(row.match)),
    was: ACTIVITIES.find((activity) => activity === asWord(row.was)),
    dropped_flags: droppedFlags.length > 0 ? droppedFlags : undefined,
    tmux: parsePlace(asObject(row.tmux)),
  };
}

function parsePlace(place: JsonObject) {
  const [socket, server, session] = [place.socket, place.server, place.session].map(asText);
  const [window, pane] = [place.window, place.pane].map(asIndex);
  if (!socket || !path.isAbsolute(socket) || !server || !/^[\w-]{1,40}$/.test(server) || !session) return undefined;
  if (window === undefined || pane === undefined) return undefined;
  return {
    socket,
    server,
    session,
    /** The other sessions of its group. */
    mirrors: asArray(place.mirrors).flatMap((name) => asText(name) ?? []),
    window,
    window_id: asText(place.window_id) ?? `${session}:${window}`,
    window_active: place.window_active === true,
    auto_name: place.auto_name === true,
    layout: asText(place.layout) ?? "",
    zoomed: place.zoomed === true,
    pane,
    pane_id: asText(place.pane_id) ?? `${session}:${window}.${pane}`,
    active: place.active === true,
  };
}

/** No path or argument can hold a NUL. */
function asText(value: unknown): string | undefined {
  const text = asString(value);
  return text?.includes("\0") ? undefined : text;
}

function asWord(value: unknown): string | undefined {
  return asText(value)?.trim().toLowerCase() || undefined;
}

function asIndex(value: unknown): number | undefined {
  const number = typeof value === "string" && /\d/.test(value) ? Number(value) : asNumber(value);
  return number !== undefined && Number.isInteger(number) && number >= 0 && number < 2 ** 31 ? number : undefined;
}
