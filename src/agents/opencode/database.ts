// The store since OpenCode 1.2. The file also holds the user's logins, in tables that are never queried.
import path from "node:path";
import { asNumber, asString, type JsonObject, parseObject } from "../../base/json.ts";
import { listFolder } from "../../os/files.ts";
import { type Query, readDatabase } from "../../os/sqlite.ts";
import type { StoredSession } from "../../sessions/session.ts";
import { type Item, isHeadless, readTitle, type SessionInfo, type SessionRecords } from "./records.ts";

/** Release channels other than the usual ones each have their own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;
const TYPICAL_MESSAGE_BYTES = 8192;

/**
 * A session's own time stands still while a reply is written. Only its last messages are looked at, because a scan of
 * all parts reads the whole file. There are several, since prompts can queue up behind the reply.
 */
const LAST_MESSAGES = "SELECT id FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 3";
const LISTING = `
  SELECT id, time_updated AS session_ms,
    (SELECT count(*) FROM message WHERE session_id = session.id) AS messages,
    (SELECT max(time_updated) FROM message WHERE id IN (${LAST_MESSAGES})) AS message_ms,
    (SELECT json_array(max(time_updated), sum(octet_length(data))) FROM part
      WHERE message_id IN (${LAST_MESSAGES})) AS parts,
    title
  FROM session`;

export function isDatabase(file: string): boolean {
  return DATABASE_NAME.test(path.basename(file));
}

export function databasesIn(dir: string): string[] {
  return listFolder(dir).flatMap(({ name }) => (isDatabase(name) ? path.join(dir, name) : []));
}

/** With `id`, only that session. */
export function listDatabase(file: string, id?: string): StoredSession[] {
  const rows = readDatabase(file, (query) => {
    if (!hasKnownTables(query)) return [];
    return id === undefined ? query(LISTING) : query(`${LISTING} WHERE id = ?`, id);
  });
  return rows.map((row) => {
    const [partMs, partBytes] = JSON.parse(String(row.parts)) as unknown[];
    return {
      id: String(row.id),
      dir: path.dirname(file),
      path: file,
      files: [file],
      bytes: Number(row.messages) * TYPICAL_MESSAGE_BYTES + Number(partBytes),
      modifiedMs: Math.max(...[row.session_ms, row.message_ms, partMs].map(Number)),
      title: readTitle(row.title),
    };
  });
}

/** Whether some sessions lie in the tables that OpenCode 2 writes. Late 1.x releases have them too, but no prompts there. */
export function holdsNewerSessions(file: string): boolean {
  return readDatabase(file, (query) => {
    const tables = tablesOf(query);
    const hasRow = (table: string, where = "") =>
      tables.includes(table) && query(`SELECT 1 FROM ${table} ${where} LIMIT 1`).length > 0;
    if (!hasKnownTables(query)) return tables.some((name) => name.startsWith("session"));
    const isOnlyThere = "NOT EXISTS (SELECT 1 FROM message WHERE session_id = session_message.session_id)";
    return hasRow("session_v2") || hasRow("session_message", `WHERE type = 'user' AND ${isOnlyThere}`);
  });
}

export function describeSessions(file: string): (SessionInfo & { updatedMs: number })[] {
  return readDatabase(file, (query) =>
    hasKnownTables(query) ? query(`SELECT ${INFO}, time_updated FROM session`) : [],
  ).map((row) => ({ ...infoOf(row), updatedMs: Number(row.time_updated) }));
}

/** Undefined if the session has been deleted. `last` limits it to so many messages. */
export function withRecords<T>(
  { path: file, id }: Pick<StoredSession, "path" | "id">,
  use: (records: SessionRecords) => T,
  last = -1,
): T | undefined {
  return readDatabase(file, (query) => {
    const [row] = query(`SELECT ${INFO} FROM session WHERE id = ?`, id);
    if (!row) return undefined;
    const newestFirst = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT ?";
    return use({
      info: infoOf(row),
      messages: query(newestFirst, id, last).map(itemOf).reverse(),
      partsOf: (message) => query("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", message).map(itemOf),
    });
  });
}

const INFO = "id, title, directory, parent_id, version, time_created, permission, revert";

function infoOf(row: JsonObject): SessionInfo {
  return {
    id: String(row.id),
    title: readTitle(row.title),
    directory: asString(row.directory),
    parentId: asString(row.parent_id),
    version: asString(row.version),
    createdMs: asNumber(row.time_created) ?? 0,
    headless: isHeadless(parseObject(`{"rules": ${row.permission}}`)?.rules),
    undoneFrom: asString(parseObject(String(row.revert))?.messageID),
  };
}

const itemOf = ({ id, data }: JsonObject): Item => ({ id: String(id), data: parseObject(String(data)) });
const tablesOf = (query: Query) =>
  query("SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) => `${name}`);

function hasKnownTables(query: Query): boolean {
  const tables = tablesOf(query);
  return ["session", "message", "part"].every((name) => tables.includes(name));
}
