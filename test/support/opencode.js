// OpenCode's database in a throwaway home: as recorded, or written row by row as the client does.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";
import { FIXTURES } from "./home.js";

export const FOLDER = ".local/share/opencode";
const RECORDING = path.join(FIXTURES, "recorded-more");
const DUMP = fs.readFileSync(path.join(RECORDING, FOLDER, "opencode.db.sql"), "utf8");

export const RECORDED = JSON.parse(fs.readFileSync(path.join(RECORDING, "expected.json"), "utf8")).sessions.filter(
  ({ agent }) => agent === "opencode",
);
export const recorded = (scenario) => RECORDED.find((session) => session.scenario === scenario);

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
  const put = (table, row) =>
    db
      .prepare(`REPLACE INTO ${table} (${Object.keys(row)}) VALUES (${Object.keys(row).fill("?")})`)
      .run(...Object.values(row).map((value) => (typeof value === "object" ? JSON.stringify(value) : (value ?? null))));
  let nowMs = 0;

  /** Makes one change, given as the client announces it. */
  function apply(type, { info, part, messageID, time = info?.time.updated }) {
    nowMs = Math.max(nowMs + 1, time ?? 0);
    const times = { time_created: info?.time.created ?? nowMs, time_updated: nowMs };
    if (type.startsWith("session.")) {
      const { id, title, directory, revert, permission, parentID: parent_id } = info;
      const fixed = { project_id: "global", slug: "slug", version: "1.19.5" };
      put("session", { id, title, directory, revert, permission, parent_id, ...fixed, ...times });
    } else if (type.startsWith("message.updated")) {
      put("message", { id: info.id, session_id: info.sessionID, data: info, ...times });
    } else if (type.startsWith("message.part.updated")) {
      put("part", { id: part.id, message_id: part.messageID, session_id: part.sessionID, data: part, ...times });
    } else if (type.startsWith("message.removed")) {
      db.exec(`DELETE FROM message WHERE id = '${messageID}'; DELETE FROM part WHERE message_id = '${messageID}'`);
    } else throw new Error(`Unknown change ${type}`);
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
              apply(type, JSON.parse(data)),
        ),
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
  return { id, update, prompt, respond, turn };
}
