// OpenCode's database in a throwaway home: as recorded, or written row by row as the client does.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished, vi } from "vitest";
import { FIXTURES } from "./home.js";

export const FOLDER = ".local/share/opencode";
const RECORDING = path.join(FIXTURES, "recorded-more");
const WRITES = path.join(FIXTURES, "recorded-opencode");
const DUMP = fs.readFileSync(path.join(RECORDING, FOLDER, "opencode.db.sql"), "utf8");
const VERSION_2 = fs.readFileSync(path.join(WRITES, "version-2.sql"), "utf8");

export const RECORDED = JSON.parse(fs.readFileSync(path.join(RECORDING, "expected.json"), "utf8")).sessions.filter(
  ({ agent }) => agent === "opencode",
);
export const recorded = (scenario) => RECORDED.find((session) => session.scenario === scenario);

/** Until the test ends. */
export function setClock(timeMs) {
  vi.setSystemTime(timeMs);
  onTestFinished(() => void vi.useRealTimers());
}

/** Like the client's own writes, this leaves a row that is there in its place. */
function put(db, table, row) {
  const columns = Object.keys(row);
  const update = `ON CONFLICT (id) DO UPDATE SET ${columns.map((name) => `${name} = excluded.${name}`)}`;
  db.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")}) ${update}`).run(
    ...Object.values(row).map((value) =>
      value && typeof value === "object" ? JSON.stringify(value) : (value ?? null),
    ),
  );
}

export function copyOlderFiles(home) {
  fs.cpSync(path.join(RECORDING, FOLDER, "storage"), home.at(FOLDER, "storage"), { recursive: true });
}

/** Stays open until the test ends, as under a running client, so its rows lie in the write-ahead log. */
export function openDatabase(home, { empty = false } = {}) {
  const file = home.at(FOLDER, "opencode.db");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const db = new DatabaseSync(file);
  onTestFinished(() => db.isOpen && db.close());
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0; ${DUMP}`);
  if (empty) db.exec("DELETE FROM part; DELETE FROM message; DELETE FROM session");
  let nowMs = 0;

  /** Makes one change, given as the client announces it. */
  function apply(type, { info, part, messageID, time = info?.time.updated }) {
    nowMs = Math.max(nowMs + 1, time ?? 0);
    const times = { time_created: info?.time.created ?? nowMs, time_updated: nowMs };
    if (type.startsWith("session.")) {
      const { id, title, directory, revert, permission, parentID: parent_id } = info;
      const fixed = { project_id: "global", slug: "slug", version: "1.19.5" };
      put(db, "session", { id, title, directory, revert, permission, parent_id, ...fixed, ...times });
    } else if (type.startsWith("message.updated")) {
      put(db, "message", { id: info.id, session_id: info.sessionID, data: info, ...times });
    } else if (type.startsWith("message.part.updated")) {
      put(db, "part", { id: part.id, message_id: part.messageID, session_id: part.sessionID, data: part, ...times });
    } else if (type.startsWith("message.removed")) {
      db.exec(`DELETE FROM message WHERE id = '${messageID}'; DELETE FROM part WHERE message_id = '${messageID}'`);
    } else throw new Error(`Unknown change ${type}`);
  }

  /** At the time when it was recorded, since a reply that has long been silent counts as cut off. */
  function applyThen(type, change) {
    apply(type, change);
    setClock(nowMs);
  }

  return {
    db,
    file,
    /** Every write that the real client made to a recorded session, each as a function that makes it again. */
    writesOf: (id) =>
      db
        .prepare("SELECT type, data FROM event WHERE aggregate_id = ? ORDER BY seq")
        .all(id)
        .map(
          ({ type, data }) =>
            () =>
              applyThen(type, JSON.parse(data)),
        ),
    /** The same for a file of recorded-opencode, which can hold writes of both versions. */
    writesIn: (name) =>
      fs
        .readFileSync(path.join(WRITES, `${name}.jsonl`), "utf8")
        .trim()
        .split("\n")
        .map(JSON.parse)
        .map(({ event, data, table, row, deleted }) => () => {
          if (event) return applyThen(event, data);
          if (row?.time_updated) setClock(row.time_updated);
          if (!db.prepare("SELECT 1 FROM sqlite_master WHERE name = 'session_v2'").get()) db.exec(VERSION_2);
          if (table === "kv") db.prepare("INSERT INTO kv VALUES (?, ?, ?, ?)").run(...Object.values(row));
          else if (deleted) db.prepare(`DELETE FROM ${table} WHERE id = ?`).run(deleted);
          else put(db, table, row);
        }),
    start: (id, fields) => startSession(apply, id, fields),
  };
}

/** Each step takes a second. Writing a message or part gives a function that writes it again with changes. */
function startSession(apply, id, { startMs = Date.now() - 30_000, ...fields } = {}) {
  let nowMs = startMs;
  const info = { id, title: "A title", directory: "/work/app", ...fields };
  const update = (change) =>
    apply("session.updated", { info: { ...Object.assign(info, change), time: { created: startMs, updated: nowMs } } });
  const tick = () => (nowMs += 1000);
  const newId = (prefix) => `${prefix}_${(tick() % 2 ** 36).toString(16).padStart(9, "0")}001${id}`;

  function message(data) {
    const row = { id: newId("msg"), sessionID: id, time: { created: nowMs }, ...data };
    const write = (change) => apply("message.updated", { info: Object.assign(row, change) });
    write();
    return {
      id: row.id,
      part(content) {
        const part = { id: newId("prt"), sessionID: id, messageID: row.id, ...content };
        const rewrite = (change) => apply("message.part.updated", { part: Object.assign(part, change), time: nowMs });
        rewrite();
        return rewrite;
      },
      /** Gives a function that ends the call. */
      call(tool, input, state) {
        const running = { status: "running", input, time: { start: nowMs }, ...state };
        const rewrite = this.part({ type: "tool", tool, callID: `call_${nowMs}`, state: running });
        return (end) =>
          rewrite({ state: { ...running, status: end?.error ? "error" : "completed", time: { end: tick() }, ...end } });
      },
      complete: (change = { finish: "stop" }) => write({ time: { ...row.time, completed: tick() }, ...change }),
    };
  }
  function prompt(...parts) {
    const made = message({ role: "user" });
    for (const part of parts) made.part(typeof part === "string" ? { type: "text", text: part } : part);
    update();
    return made;
  }
  const respond = (data) => message({ role: "assistant", modelID: "model", path: { cwd: info.directory }, ...data });
  function turn(question, answer) {
    const asked = prompt(question);
    const response = respond({ tokens: { input: 100, output: 10 } });
    response.part({ type: "text", text: answer });
    response.complete();
    return {
      id: asked.id,
      remove: () => [asked, response].map((one) => apply("message.removed", { messageID: one.id })),
    };
  }
  update();
  return { id, update, prompt, respond, turn, setBack: (ms) => (nowMs -= ms) };
}
