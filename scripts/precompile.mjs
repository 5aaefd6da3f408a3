// Compiling is a third of what a short command costs. So the build saves, archives and searches once, and keeps V8's
// code caches in dist/. They serve only the Node that built them. Under any other, bin/launcher.ts does without.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const ROLES = ["for_search", "for_run", "for_run-attempt_session-save", "for_run-attempt_archive"];
const CONFIG = { exclude: ["~/private"], jobs: { backup: { type: "command", schedule: "@daily", run: "true" } } };
const REQUEST = `Please fix the zip error in token.ts, which \`KEY=value\` sets off. ${"More words. ".repeat(20)}`;
const TURN = [
  ["user", REQUEST],
  ["assistant", [{ type: "tool_use", id: "t1", name: "Bash", input: { command: "cd /app && npm test" } }]],
  ["user", [{ type: "tool_result", tool_use_id: "t1", content: "ok" }]],
  ["assistant", [{ type: "text", text: "## Result\n\nI fixed the <zip> error. All tests pass." }]],
];

export function precompile(buildId) {
  const buildName = `${buildId}-${process.version}-${process.arch}`;
  const target = path.join("dist/code-cache", buildName);
  if (fs.existsSync(target)) return;
  fs.rmSync(path.dirname(target), { recursive: true, force: true });
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-build-"));
  const env = { HOME: home, PATH: process.env.PATH };
  const run = (...args) => execFileSync(process.execPath, ["dist/agentcron.js", ...args], { env });
  const addTurn = (id) => append(path.join(home, ".claude/projects/-app", `${id}.jsonl`), rowsOfTurn(id));
  try {
    append(path.join(home, ".config/agentcron/agentcron.config.json"), JSON.stringify(CONFIG));
    const [first, second] = [crypto.randomUUID(), crypto.randomUUID()];
    addTurn(first);
    run("run", "session-save");

    // The launcher fills this folder if it is there.
    const cache = path.join(home, ".local/state/agentcron/code-cache", buildName);
    fs.mkdirSync(cache, { recursive: true });
    addTurn(first);
    addTurn(second);
    run("run", "session-save", "archive");
    run("search", "zip", "error");
    // Not copied with their modes: they were made for one user, but a global install is for all.
    for (const role of ROLES) {
      for (const name of fs.readdirSync(path.join(cache, role)))
        append(path.join(target, role, name), fs.readFileSync(path.join(cache, role, name)));
    }
  } catch (error) {
    console.warn(`agentcron will start more slowly, since it could not be compiled ahead of time. ${error.message}`);
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

function rowsOfTurn(sessionId) {
  return TURN.map(([type, content]) => {
    const envelope = { uuid: crypto.randomUUID(), timestamp: new Date(), sessionId, cwd: "/app", version: "2.1.0" };
    return `${JSON.stringify({ ...envelope, type, message: { content } })}\n`;
  }).join("");
}

function append(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, content);
}
