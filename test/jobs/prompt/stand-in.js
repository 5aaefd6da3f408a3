import fs from "node:fs";
import { execaSync } from "execa";
import { makeHome } from "../../support/home.js";

/** Runs ~/work in its folder, after it has added a turn to a real transcript. With ~/limit, a usage limit stops the turn. */
const CLIENT = `#!${process.execPath}
const fs = require("node:fs"), { HOME } = process.env, args = process.argv.slice(2);
const id = args.includes("--resume") ? args[args.indexOf("--resume") + 1] : crypto.randomUUID();
const input = fs.readFileSync(0, "utf8"), cwd = process.cwd();
fs.appendFileSync(HOME + "/calls", JSON.stringify({ id, args, input, cwd }) + "\\n");
fs.mkdirSync(HOME + "/.claude/projects/app", { recursive: true });
const add = (type, content, more) => fs.appendFileSync(HOME + "/.claude/projects/app/" + id + ".jsonl", JSON.stringify({
  type, sessionId: id, uuid: crypto.randomUUID(), cwd, timestamp: new Date(), entrypoint: "sdk-cli", ...more,
  message: { id: crypto.randomUUID(), role: type, content: [{ type: "text", text: content }], stop_reason: "end_turn" },
}) + "\\n");
add("user", input);
console.log(JSON.stringify({ type: "system", session_id: id }));
require("node:child_process").execSync(". ~/work");
const isLimited = fs.existsSync(HOME + "/limit"), result = isLimited ? "You've hit your 5-hour limit" : "Done.";
const quotaLimits = { resetsAt: Math.floor(Date.now() / 1000) + 3600 };
add("assistant", result, isLimited && { isApiErrorMessage: true, error: "rate_limit", apiError: "usage_limit_reached", quotaLimits });
console.log(JSON.stringify({ type: "result", is_error: isLimited, result }));
`;

/** A home with a repository in ~/app, a stand-in for `claude`, and the prompt job `tidy` if `job` is given. */
export function setUp(job, settings = {}) {
  const home = makeHome();
  const cwd = home.at("app");
  const sh = (script) => execaSync("sh", ["-ec", script], { cwd, env: home.env, extendEnv: false }).stdout;
  home.write("bin/claude", CLIENT, { mode: 0o755 });
  home.env.PATH = `${home.at("bin")}:/usr/bin:/bin`;
  for (const file of ["work", "calls", "notices"]) home.write(file, "");
  home.write("app/README.md", "one\n");
  sh("git init -q -b main; git add .; git -c user.name=Dev -c user.email=dev@example.com commit -qm init");
  const tidy = job && { type: "prompt", agent: "claude", cwd, text: "Tidy up", ...job };
  const notify = { desktop: false, command: ["sh", "-c", "cat >> ~/notices"] };
  const jobs = { "session-save": false, snapshot: false, shadow: false, archive: false, tidy, ...settings.jobs };
  home.configure({ notify, ...settings, jobs });
  const rowsOf = (file) => home.read(file).split("\n").filter(Boolean).map(JSON.parse);
  const preload = `--require ${import.meta.dirname}/../../support/shift-clock.cjs`;
  const later = (hours) => ({ env: { NODE_OPTIONS: preload, CLOCK_SHIFT_MS: `${hours * 3_600_000}` } });
  const json = async (args, options) => JSON.parse((await home.run([...args, "--json"], options)).stdout);
  return {
    home,
    sh,
    json,
    work: (script) => home.write("work", script),
    run: async () => (await json(["run", "tidy"]))[0],
    tickAfter: (hours) => json(["tick"], later(hours)),
    calls: () => rowsOf("calls"),
    notices: () => rowsOf("notices").map(({ message }) => message),
    branches: () => sh("git branch --list --format='%(refname:short)' 'agentcron/*'").split("\n").filter(Boolean),
    notes: () => fs.readdirSync(home.at("2ndBrain"), { recursive: true }).filter((file) => file.endsWith(".md")),
  };
}

/** For ~/work: kills the job's process without warning. */
export const KILL_WORKER = "kill -9 $(ps -o ppid= -p $PPID); sleep 5";
