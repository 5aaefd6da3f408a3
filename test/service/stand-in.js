// `node stand-in.js PROGRAM ARGS...` acts as that program's manual says, and refuses anything else.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const CODE_CACHE = path.join(import.meta.dirname, "../support/code-cache.cjs");
const [program, ...args] = process.argv.slice(2);
// It takes longer to load than all the rest takes to run.
const plist = /^(bootstrap|kickstart)$/.test(args[0]) ? await import("plist") : undefined;
const stateFile = path.join(process.env.HOME, "manager.json");
const state = JSON.parse(fs.readFileSync(stateFile, "utf8"));
const has = (fault) => state.faults.includes(fault);
const add = (list, ...names) => Object.assign(state, { [list]: [...new Set([...state[list], ...names])].sort() });
const drop = (list, ...names) => Object.assign(state, { [list]: state[list].filter((name) => !names.includes(name)) });

function exit(code, message) {
  if (message) console.error(message);
  // Questions may be asked side by side, so only changes are recorded.
  if (!/^(is-|show|show-user|print|--what)/.test(args.find((arg) => arg !== "--user"))) {
    state.calls.push(args.join(" "));
    fs.writeFileSync(stateFile, JSON.stringify(state));
  }
  process.exit(code);
}

/** With nothing of the caller's environment or directory. */
function runService([file, ...words], env) {
  if (has("silent tick") && words.includes("tick")) return;
  const guard = has("guarded Documents") ? ["--require", path.join(import.meta.dirname, "guard-documents.cjs")] : [];
  // Only the first tick of a stay, so that no process outlives the test.
  const once = words.map((word) => (word === "--stay" ? "--detach" : word));
  spawnSync(file, ["--require", CODE_CACHE, ...guard, ...once], { env, cwd: "/", stdio: "ignore" });
}

function systemctl([scope, verb, ...names]) {
  if (scope !== "--user") exit(1, "Access denied");
  if (has("no manager")) exit(1, "Failed to connect to bus: No medium found");
  if (verb === "is-active") exit(state.active.includes(names[0]) ? 0 : 3);
  else if (verb === "is-enabled") exit(state.enabled.includes(names[0]) ? 0 : 1);
  else if (verb === "enable") add("enabled", ...names.map((file) => path.basename(fs.realpathSync(file))));
  else if (verb === "disable") drop("enabled", ...names);
  else if (verb === "stop") drop("active", ...names);
  else if (verb === "start" || verb === "restart") names.forEach(startUnit);
  else if (!["show", "daemon-reload", "reset-failed"].includes(verb)) exit(1, `Unknown command verb '${verb}'.`);
}

function startUnit(name) {
  const unit = fs.readFileSync(path.join(process.env.HOME, ".config/systemd/user", name), "utf8");
  const unquote = (word) => word.replace(/^"(.*)"$/, "$1").replace(/\\(.)|%(%)/g, "$1$2");
  const values = (key) => [...unit.matchAll(new RegExp(`^${key}=(.*)`, "gm"))].map((match) => match[1]);
  const isResident = values("Type")[0] !== "oneshot" || values("RemainAfterExit")[0];
  if (isResident) add("active", name);
  if (isResident && name !== "agentcron-tick.service") return;
  const argv = values("ExecStart")[0]
    .match(/"(\\.|[^"])*"|\S+/g)
    .map((word) => unquote(word).replaceAll("$$", "$"));
  runService(argv, Object.fromEntries(values("Environment").map((entry) => unquote(entry).split(/=(.*)/))));
}

function launchctl([verb, ...rest]) {
  const [target, file] = rest.filter((arg) => !(verb === "kickstart" && arg === "-k"));
  const [kind, uid, label] = target.split("/");
  if (kind !== "gui" || Number(uid) !== process.getuid() || has("no manager")) exit(112, "Could not find domain");
  if (verb === "enable") return drop("disabled", label);
  if (verb === "bootstrap") return bootstrap(file);
  if (label && !state.active.includes(label)) exit(113, `Could not find service "${label}" in domain`);
  if (verb === "kickstart") runAgent(readAgent(path.join(process.env.HOME, "Library/LaunchAgents", `${label}.plist`)));
  else if (verb === "bootout") bootOut(label);
  else if (verb !== "print") exit(1, `Unrecognized subcommand: ${verb}`);
}

const readAgent = (file) => plist.parse(fs.readFileSync(file, "utf8"));
const runAgent = (agent) => runService(agent.ProgramArguments, agent.EnvironmentVariables);

/** The process takes a moment to go, and until then its label cannot be loaded again. */
function bootOut(label) {
  drop("active", label);
  add("exiting", label);
}

function bootstrap(file) {
  const agent = readAgent(file);
  const refused = ["active", "disabled", "exiting"].some((list) => state[list].includes(agent.Label));
  drop("exiting", agent.Label);
  if (refused || fs.statSync(file).mode & 0o022) exit(5, "Bootstrap failed: 5: Input/output error");
  add("active", agent.Label);
  if (agent.RunAtLoad) runAgent(agent);
}

if (program === "systemctl") systemctl(args);
if (program === "launchctl") launchctl(args);
if (program === "loginctl") console.log(`Linger=${has("no linger") ? "no" : "yes"}`);
if (program === "systemd-inhibit" && has("no polkit")) exit(1, "Failed to inhibit: Access denied");
exit(0);
