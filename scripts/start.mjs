// `npm start`: saves this machine's sessions once, or the bundled samples if it has none, and says where they went.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const ROOT = path.resolve(import.meta.dirname, "..");

// The user's own config comes before the checkout's, since it may exclude projects.
const configFile = ask(["status"], { cwd: os.homedir() }).configFile ?? path.join(ROOT, "agentcron.config.ts");
if (ask(["seq", "sessions", "--limit", "1", "--config", configFile], { flags: ["--format", "json"] }).length > 0) {
  const vault = save(configFile);
  console.log(`\nYour notes are in ${vault}. To keep them current, install agentcron as the README shows.`);
} else {
  console.log("This machine has no agent sessions, so these are the bundled samples.\n");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-samples-"));
  const sources = ["claude", "codex"].map((agent) => ({ agent, dir: path.join(ROOT, "samples", agent) }));
  const samplesConfig = path.join(folder, "agentcron.config.json");
  fs.writeFileSync(samplesConfig, JSON.stringify({ vault: "vault", llmDir: "llm", sources }));
  const vault = save(samplesConfig, { env: { ...process.env, HOME: path.join(folder, "home") } });
  console.log(`\nThe notes are in a temporary vault, ${vault}:`);
  for (const name of fs.readdirSync(vault, { recursive: true }).sort()) {
    if (name.endsWith(".md")) console.log(`  ${name}`);
  }
}

/** Gives the vault. */
function save(file, options) {
  const { vault, jobs } = ask(["status", "--config", file], options);
  const job = jobs.find(({ type }) => type === "session-save")?.job ?? "session-save";
  agentcron(["run", job, "--config", file], { ...options, stdio: "inherit" });
  return vault;
}

function ask(args, { flags = ["--json"], ...options } = {}) {
  return JSON.parse(agentcron([...args, ...flags], { ...options, stdio: ["ignore", "pipe", "inherit"] }));
}

/** agentcron has said why, if it fails. */
function agentcron(args, options) {
  const { status, stdout } = spawnSync(process.execPath, [path.join(ROOT, "dist/agentcron.js"), ...args], options);
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}
