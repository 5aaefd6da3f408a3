// The store since OpenCode 1.2. The file also holds the user's logins, in tables that are never queried.

import path from "node:path";
import { groupBy } from "../../base/group.ts";
import { asNumber, type JsonObject, parseJson, parseObject } from "../../base/json.ts";
import { listPaths, statIfPresent } from "../../os/files.ts";
import { type Query, readDatabase } from "../../os/sqlite.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { type Item, isCutOff, readInfo, readTitle, type SessionInfo, type SessionRecords } from "./records.ts";
import { joinVersions, translateRows } from "./version-2.ts";

/** Release channels other than the usual ones each have their own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;
const TYPICAL_MESSAGE_BYTES = 8192;
/** These releases wrote files, which were copied into the database in no particular order. */
const BEFORE_DATABASE = /^(?:0\.[1-9]|1\.[01]\.)/;

/**
 * A session's own time stands still while a reply is written. Only its last messages are looked at, because a scan of
 * all parts reads the whole file. There are several, since prompts can queue up behind the reply.
 */
const LAST_MESSAGES = "SELECT id FROM message WHERE session_id = session.id ORDER BY rowid DESC LIMIT 3";
const LISTINGS = {
  session: `
    SELECT id, title, time_updated,
      (SELECT count(*) FROM message WHERE session_id = session.id) AS messages,
      (SELECT json_array(max(time_updated), 0, max(data LIKE '%"assistant"%' AND data NOT LIKE '%"completed"%'))
        FROM message WHERE id IN (${LAST_MESSAGES})) AS last_messages,
      (SELECT json_array(max(time_updated), sum(octet_length(data))) FROM part
        WHERE message_id IN (${LAST_MESSAGES})) AS last_parts
    FROM session`,
  session_v2: `
    SELECT id, title, time_updated,
      (SELECT count(*) FROM session_message WHERE session_id = session_v2.id) AS messages,
      (SELECT json_array(max(time_updated), sum(octet_length(data))) FROM session_message WHERE rowid IN
        (SELECT rowid FROM session_message WHERE session_id = session_v2.id ORDER BY seq DESC LIMIT 3)) AS last_parts,
      json_array(0, 0, coalesce(time_busy, 0) > coalesce(time_idle, 0)) AS last_messages
    FROM session_v2`,
};
type SessionTable = keyof typeof LISTINGS;

export const isDatabase = (file: string) => !file.endsWith(".json");

/** `named` are values of OPENCODE_DB. */
export function databasesIn(dir: string, named: (string | undefined)[]): string[] {
  const others = named.flatMap((name) => (name ? path.resolve(dir, name) : []));
  return [...new Set([...listPaths(dir, DATABASE_NAME), ...others.filter((file) => statIfPresent(file)?.isFile())])];
}

/** With `only`, just the session of that id. One that the upgrade to version 2 carried over is in both listings. */
export function listDatabase(file: string, dir: string, only?: string): StoredSession[] {
  const rows = readDatabase(file, (query) =>
    sessionTables(query).flatMap((table) =>
      only === undefined ? query(LISTINGS[table]) : query(`${LISTINGS[table]} WHERE id = ?`, only),
    ),
  );
  return [...groupBy(rows, ({ id }) => String(id))].map(([id, versions]) => {
    const session = { id, dir, path: file, files: [file], bytes: 0, modifiedMs: 0 };
    let isOpen = false;
    for (const row of versions) {
      session.bytes += Number(row.messages) * TYPICAL_MESSAGE_BYTES;
      for (const last of [row.last_messages, row.last_parts]) {
        const [timeMs, bytes, open] = JSON.parse(String(last)) as unknown[];
        session.bytes += Number(bytes);
        session.modifiedMs = Math.max(session.modifiedMs, Number(timeMs), Number(row.time_updated));
        isOpen ||= Boolean(open);
      }
    }
    // It reads differently from then on, though nothing is written.
    if (isOpen && isCutOff(session.modifiedMs)) session.bytes++;
    return { ...session, title: readTitle(lastUpdated(versions).title) };
  });
}

/** Previews of OpenCode 2 had other tables. Late 1.x releases have `session_message` too, but no prompts there. */
export function holdsUnknownSessions(file: string): boolean {
  return readDatabase(file, (query) => {
    const [tables, known] = [tablesOf(query), sessionTables(query)];
    if (known.length === 0) return tables.some((name) => name.startsWith("session"));
    if (known.includes("session_v2") || !tables.includes("session_message")) return false;
    const isOnlyThere = "NOT EXISTS (SELECT 1 FROM message WHERE session_id = session_message.session_id)";
    return query(`SELECT 1 FROM session_message WHERE type = 'user' AND ${isOnlyThere} LIMIT 1`).length > 0;
  });
}

export function describeSessions(file: string): SessionInfo[] {
  const rows = readDatabase(file, (query) =>
    sessionTables(query).flatMap((table) => query(`SELECT ${INFO} FROM ${table}`)),
  );
  return [...groupBy(rows, ({ id }) => String(id)).values()].map((versions) => infoOf(lastUpdated(versions)));
}

/** Undefined if the session has been deleted. `last` limits each version to so many rows. */
export function withRecords<T>(
  { path: file, id }: Pick<StoredSession, "path" | "id">,
  use: (records: SessionRecords) => T,
  last = -1,
): T | undefined {
  return readDatabase(file, (query) => {
    const known = sessionTables(query);
    const [first, second] = (["session", "session_v2"] as const).map((table) =>
      known.includes(table) ? query(`SELECT ${INFO} FROM ${table} WHERE id = ?`, id).map(infoOf)[0] : undefined,
    );
    const older = first && readVersion1(query, first, last);
    const records = second ? readVersion2(query, second, last, older) : older;
    return records && use(records);
  });
}

function readVersion1(query: Query, info: SessionInfo, last: number): SessionRecords {
  // The order of writing holds even if the clock was set back.
  const order = BEFORE_DATABASE.test(info.version ?? "") ? "time_created DESC, id" : "rowid";
  const newestFirst = `SELECT id, data FROM message WHERE session_id = ? ORDER BY ${order} DESC LIMIT ?`;
  return {
    info,
    messages: query(newestFirst, info.id, last).map(itemOf).reverse(),
    partsOf: (message) => query("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", message).map(itemOf),
  };
}

function readVersion2(query: Query, info: SessionInfo, last: number, older?: SessionRecords): SessionRecords {
  const tables = tablesOf(query);
  const ifThere = (table: string, sql: string, value: string) => (tables.includes(table) ? query(sql, value) : []);
  const olderTimes = "SELECT time_created FROM message WHERE session_id = ?1";
  const own = `SELECT id, type, time_created, time_updated, data FROM session_message WHERE session_id = ?1
    ${older ? `AND time_created NOT IN (${olderTimes})` : ""} ORDER BY seq DESC LIMIT ?2`;
  const rows = query(own, info.id, last).reverse();
  // After a crash, prompts that were typed during the reply wait here until the client's server starts again.
  const waiting = `SELECT id, type, time_created, json_set(payload, '$.time.created', time_created) AS data
    FROM session_inbox WHERE session_id = ? AND type = 'user' AND delivery = 'steer' ORDER BY enqueued_seq`;
  if (isCutOff(Number(rows.at(-1)?.time_updated))) rows.push(...ifThere("session_inbox", waiting, info.id));
  const newer = translateRows(rows, info);
  if (!older) return newer;
  const copies = query("SELECT time_created FROM session_message WHERE session_id = ?", info.id);
  const [upgrade] = ifThere("kv", "SELECT time_updated FROM kv WHERE key = ?", "migration.v1-v2");
  return joinVersions(older, newer, {
    copies: new Set(copies.map((row) => Number(row.time_created))),
    upgradedMs: asNumber(upgrade?.time_updated) ?? Infinity,
  });
}

const INFO = "id, title, directory, parent_id, version, time_created, time_updated, permission, revert";

const infoOf = (row: JsonObject) =>
  readInfo({ ...row, permission: parseJson(String(row.permission)), revert: parseJson(String(row.revert)) });
const lastUpdated = (rows: JsonObject[]) =>
  rows.reduce((a, b) => (Number(a.time_updated) > Number(b.time_updated) ? a : b));
const itemOf = ({ id, data }: JsonObject): Item => ({ id: String(id), data: parseObject(String(data)) });
const tablesOf = (query: Query) =>
  query("SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) => `${name}`);

/** Version 1's comes first. */
function sessionTables(query: Query): SessionTable[] {
  const tables = tablesOf(query);
  const ifWith = (table: SessionTable, ...others: string[]) =>
    [table, ...others].every((name) => tables.includes(name)) ? [table] : [];
  return [...ifWith("session", "message", "part"), ...ifWith("session_v2", "session_message")];
}
