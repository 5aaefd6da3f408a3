// Reads another program's SQLite database while that program runs, without changing it or holding up its writes.

import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { errorCode, Failure } from "../base/errors.ts";
import { getOrMake } from "../base/group.ts";
import type { JsonObject } from "../base/json.ts";
import { realPath } from "./files.ts";

/** The optional dependency that stands in for `node:sqlite`, with the same interface. */
const STAND_IN = "@photostructure/sqlite";
/** A reader waits only while the owner recovers or closes the database. */
const BUSY_TIMEOUT_MS = 5000;

export type Query = (sql: string, ...parameters: (string | number)[]) => JsonObject[];

interface Driver {
  DatabaseSync: new (location: string, options: { readOnly: true }) => Connection;
  backup?: unknown;
}

interface Connection {
  exec(sql: string): void;
  prepare(sql: string): { all(...parameters: (string | number)[]): JsonObject[] };
  close(): void;
}

export const NO_SQLITE = `Reading SQLite needs Node 22.16 or later, or the optional package ${STAND_IN}: upgrade Node, or install agentcron again without --omit=optional.`;

let loaded: { driver?: Driver } | undefined;

export function canReadSqlite(): boolean {
  loaded ??= { driver: loadDriver() };
  return loaded.driver !== undefined;
}

/** All of `read`'s queries see the database as it was at one moment. `read` may be called again. */
export function readDatabase<T>(file: string, read: (query: Query) => T): T {
  const driver = canReadSqlite() && loaded?.driver;
  if (!driver) throw new Failure(`Cannot read ${file}. ${NO_SQLITE}`);
  const { href } = pathToFileURL(file);
  try {
    return readIfClosed(file, () => readAt(driver, `${href}?immutable=1`, read)) ?? readAt(driver, href, read);
  } catch (error) {
    if (errorCode(error) !== "ERR_SQLITE_ERROR") throw error;
    throw new Failure(`Cannot read ${file}: ${(error as Error).message}.`);
  }
}

/**
 * Even a read-only connection makes the `-wal` and `-shm` files if they are missing, unless it is told that the
 * database cannot change. It then takes no lock, so the result counts only if the file did stay the same.
 */
function readIfClosed<T>(file: string, read: () => T): T | undefined {
  const { mtimeMs } = fs.statSync(file);
  if (fs.existsSync(`${realPath(file)}-wal`)) return undefined;
  const isUnchanged = () => fs.statSync(file).mtimeMs === mtimeMs;
  try {
    const result = read();
    return isUnchanged() ? result : undefined;
  } catch (error) {
    if (isUnchanged()) throw error;
    return undefined;
  }
}

function readAt<T>({ DatabaseSync }: Driver, url: string, read: (query: Query) => T): T {
  const connection = new DatabaseSync(url, { readOnly: true });
  const statements = new Map<string, ReturnType<Connection["prepare"]>>();
  const prepare = (sql: string) => getOrMake(statements, sql, () => connection.prepare(sql));
  try {
    connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; BEGIN`);
    return read((sql, ...parameters) => prepare(sql).all(...parameters));
  } finally {
    connection.close();
  }
}

function loadDriver(): Driver | undefined {
  const { emitWarning } = process;
  // Some releases of Node call their module experimental, on the user's terminal.
  process.emitWarning = () => {};
  try {
    const own = process.getBuiltinModule("node:sqlite") as Driver | undefined;
    // Releases from before `backup` cannot open a `file:` URL.
    return own?.backup ? own : createRequire(`${import.meta.dirname}/`)(STAND_IN);
  } catch {
    return undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}
