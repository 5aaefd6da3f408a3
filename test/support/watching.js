// What the tests of seq and shadow share: a live client's stand-in, a skill, a scripted model and a clock to turn.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { startInProcStat } from "../../src/os/process-identity.ts";
import { makeHome } from "./home.js";
import { NO_DEFAULT_JOBS } from "./runner.js";
import { ClaudeTranscript } from "./transcripts.js";

export const SKILL_TEXT = "---\nname: greet\ndescription: Says hello.\n---\n\n## Workflow\n\nGreet the user warmly.\n";

export const jsonLines = (text) => text.split("\n").filter(Boolean).map(JSON.parse);

/** A process that holds a session the way Claude Code does: by a pid file. */
export async function holdSession(home, sessionId, status = "busy") {
  const env = { HOME: home.dir, PATH: process.env.PATH };
  const child = spawn("cat", [], { argv0: "claude", cwd: home.dir, env, stdio: ["pipe", "ignore", "ignore"] });
  const exited = once(child, "exit");
  await once(child, "spawn");
  const { pid } = child;
  const stat = `/proc/${pid}/stat`;
  const procStart = fs.existsSync(stat) ? startInProcStat(fs.readFileSync(stat, "utf8")) : undefined;
  const record = { pid, sessionId, cwd: home.dir, procStart, startedAt: Date.now(), kind: "interactive" };
  const client = {
    become(status, fields) {
      const draft = home.write("pid-file", JSON.stringify({ ...record, status, updatedAt: Date.now(), ...fields }));
      fs.mkdirSync(home.at(".claude/sessions"), { recursive: true });
      fs.renameSync(draft, home.at(".claude/sessions", `${pid}.json`));
    },
    kill: () => child.kill("SIGKILL") && exited,
  };
  onTestFinished(client.kill);
  client.become(status);
  return client;
}

/** A home with the skill `greet` and one Claude session, whose notifications are recorded. */
export function makeWatchedHome({ skill = "greet", session: sessionOptions } = {}) {
  const home = makeHome();
  const session = new ClaudeTranscript(home, sessionOptions);
  const skillFile = home.write(`.claude/skills/${skill}/SKILL.md`, SKILL_TEXT.replace("greet", skill));
  const config = { notify: { desktop: false, command: ["sh", "-c", 'cat >> "$0"', home.at("notices")] } };
  const configure = (more) => home.configure(Object.assign(config, more));
  configure({ jobs: { ...NO_DEFAULT_JOBS, shadow: undefined } });
  const readIfThere = (name) => (fs.existsSync(home.at(name)) ? home.read(name) : "");
  const shadow = (...args) => home.run(["shadow", session.id, "--skill", skill, ...args]);
  let minutesAhead = 0;
  return {
    home,
    session,
    skillFile,
    configure,
    shadow,
    /** Runs one cycle and gives its JSON. */
    async cycle(...args) {
      const { stdout, stderr } = await shadow("--once", "--json", ...args);
      if (!stdout) throw new Error(stderr);
      return JSON.parse(stdout);
    },
    /** Configures a model that always gives this reply, and records its prompts. */
    answer(reply) {
      home.write("reply", typeof reply === "string" ? reply : JSON.stringify(reply));
      const script = 'cat >> "$0/prompts"; printf "\\0" >> "$0/prompts"; cat "$0/reply"';
      configure({ model: { command: ["sh", "-c", script, home.dir] } });
    },
    prompts: () => readIfThere("prompts").split("\0").slice(0, -1),
    notices: () => jsonLines(readIfThere("notices")),
    notes: () => filesUnder(home.at("2ndBrain/Shadow-reports")),
    reports: () => filesUnder(home.at(".llm/agentcron/shadow")).filter((file) => file.includes("/reports/")),
    watchFile: () => filesUnder(home.at(".llm/agentcron/shadow")).find((file) => file.endsWith("/watch.json")),
    /** Ticks, this many minutes after the last tick, and gives the runs. */
    async tick({ minutes = 1, uptimeSeconds = 86_400 } = {}) {
      minutesAhead += minutes;
      const preload = home.write("clock.cjs", shiftedClock(minutesAhead * 60_000, uptimeSeconds));
      const { stdout } = await home.run(["tick", "--json"], { env: { NODE_OPTIONS: `--require "${preload}"` } });
      return JSON.parse(stdout);
    },
  };
}

export function filesUnder(folder) {
  if (!fs.existsSync(folder)) return [];
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => path.join(entry.parentPath, entry.name)).sort();
}

export const readAll = (files) => files.map((file) => fs.readFileSync(file, "utf8")).join("\n");

function shiftedClock(aheadMs, uptimeSeconds) {
  return `const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...args) { super(...(args.length > 0 ? args : [Real.now() + ${aheadMs}])); }
      static now() { return Real.now() + ${aheadMs}; }
    };
    require("node:os").uptime = () => ${uptimeSeconds};`;
}
