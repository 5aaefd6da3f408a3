import os from "node:os";
import { Failure } from "../../base/errors.ts";
import { exec, findProgram } from "../exec.ts";
import type { ProcessBackend, ProcessDetails, ProcessInfo } from "./table.ts";

const COLUMNS = ["pid", "ppid", "pgid", "tpgid", "state", "time", "lstart", "args"];
const PS_LINE = /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +([\d:.-]+) +\w{3} (\w{3} +\d+ [\d:]{8} \d{4})(?: +(\S.*)?)?$/s;
const STATES: Record<string, ProcessInfo["state"]> = { S: "sleeping", I: "sleeping", T: "stopped" };
const UTF8_LOCALE = os.type() === "Darwin" ? "UTF-8" : "C.UTF-8";

type OpenFiles = Omit<ProcessDetails, "environment">;

export const psBackend: ProcessBackend = {
  async list() {
    const listColumns = (columns: string[]) => ask("ps", ["-axww", ...columns.flatMap((name) => ["-o", `${name}=`])]);
    // Two calls, because ps cuts `comm` short unless it is the last column.
    const found = parsePs(...(await Promise.all([listColumns(COLUMNS), listColumns(["pid", "comm"])])));
    // An empty table would pass for a machine with no agents.
    if (found.length === 0) throw new Failure("ps listed no processes, so agents cannot be found. Check that it runs.");
    return found;
  },

  async inspect(pids) {
    if (pids.length === 0) return new Map();
    const [files, environments] = await Promise.all([
      ask("lsof", ["-n", "-P", "-w", "-Ffan", "-p", pids.join()]).then(parseLsof),
      ask("ps", ["-Eww", "-o", "pid=", "-o", "args=", "-p", pids.join()]).then(parseEnvironments),
    ]);
    const detailsOf = (pid: number) => ({ ...(files.get(pid) ?? noFiles()), environment: environments.get(pid) ?? {} });
    return new Map(pids.map((pid) => [pid, detailsOf(pid)]));
  },

  lockHolders: () => new Map(),

  async boundSockets(pids) {
    const files = parseLsof(await ask("lsof", ["-n", "-P", "-w", "-Ffn", "-a", "-U", "-p", pids.join()]));
    // Some builds of lsof put the socket's type after its path.
    const withoutType = (file: string) => file.replace(/ type=.*/, "");
    return new Map([...files].map(([pid, { openFiles }]) => [pid, openFiles.map(withoutType)]));
  },
};

/** `programs` has a pid and its `comm` on each line. */
export function parsePs(text: string, programs = ""): ProcessInfo[] {
  const programOf = new Map([...programs.matchAll(/^ *(\d+) (.*)/gm)].map(([, pid, comm]) => [pid, comm?.trim()]));
  return text.split("\n").flatMap((line) => {
    const [, pid, parentPid, groupId, terminalGroupId, state = "Z", time = "", start, args] = PS_LINE.exec(line) ?? [];
    const startMs = Date.parse(`${start} UTC`);
    if (state.startsWith("Z") || Number.isNaN(startMs)) return [];
    return {
      pid: Number(pid),
      parentPid: Number(parentPid),
      foreground: groupId === terminalGroupId,
      state: STATES[state.charAt(0)] ?? "running",
      startMs,
      cpuMs: Math.round(time.split(":").reduce((total, part) => total * 60 + (Number(part) || 0), 0) * 1000),
      argv: splitArguments(args ?? "", programOf.get(pid)).map(unescapeControls),
      splitAtSpaces: true,
    };
  });
}

/** Splits at spaces, but keeps the program's path whole. `program` is that path, or its last part. */
function splitArguments(line: string, program = ""): string[] {
  // Version managers keep scripts in this folder, and `comm` names only their interpreter.
  const words = line.split(/ (?!Support\/)|(?<!\/Library\/Application) /).filter(Boolean);
  let path = "";
  for (const [position, word] of line.startsWith("/") ? words.slice(0, 16).entries() : []) {
    if (position > 0 && word.startsWith("/")) break;
    path = position === 0 ? word : `${path} ${word}`;
    if (path === program || path.endsWith(`/${program}`)) return [path, ...words.slice(position + 1)];
  }
  return words;
}

/** Reads `lsof -Ffan`: a `p` line for each process, then for each file its descriptor, access mode and name. */
export function parseLsof(text: string): Map<number, OpenFiles> {
  const found = new Map<number, OpenFiles>();
  let current = noFiles();
  let [descriptor, access] = ["", ""];
  for (const line of text.split("\n")) {
    const value = line.slice(1);
    if (line.startsWith("n") && descriptor === "0") current.input = unescapeName(value);
    if (/^p\d+$/.test(line)) {
      current = noFiles();
      found.set(Number(value), current);
    } else if (line.startsWith("f")) [descriptor, access] = [value, ""];
    else if (line.startsWith("a")) access = value;
    else if (line.startsWith("n/") && descriptor === "cwd") current.cwd = unescapeName(value);
    else if (line.startsWith("n/") && /^\d/.test(descriptor)) {
      current.openFiles.push(unescapeName(value));
      if (/[wu]/.test(access)) current.writtenFiles.push(unescapeName(value));
    }
  }
  return found;
}

const noFiles = (): OpenFiles => ({ openFiles: [], writtenFiles: [] });

/** `ps -E` puts the variables after the arguments, with only spaces between: a value ends where the next name starts. */
export function parseEnvironments(text: string): Map<number, Record<string, string>> {
  return new Map(
    text.split("\n").map((line) => {
      const assignments = line.split(/ (?=[A-Za-z_]\w*=)/).slice(1);
      return [Number.parseInt(line, 10), Object.fromEntries(assignments.map((pair) => pair.split(/=(.*)/s, 2)))];
    }),
  );
}

const unescapeControls = (word: string) => word.replaceAll("\\011", "\t").replaceAll("\\012", "\n");

function unescapeName(name: string): string {
  return name.replace(/(?:\\x[\da-f]{2}){1,1024}|\\[nt\\]/gi, (escaped) => {
    if (escaped.length > 2) return Buffer.from(escaped.replace(/\\x/gi, ""), "hex").toString();
    return { n: "\n", t: "\t", "\\": "\\" }[escaped.charAt(1)] ?? escaped;
  });
}

/** Both programs exit 1 if a process has gone meanwhile, so their output counts whatever the code. */
async function ask(program: string, args: string[]): Promise<string> {
  // The system's own come first: a timer's PATH may lack /usr/sbin, and a user's may hold a GNU ps.
  const file = findProgram(program, "/bin:/usr/sbin:/usr/bin") ?? program;
  // Dates in a known shape, and names left unescaped. One invalid locale variable would void the others, so all go.
  const inherited = Object.keys(process.env).filter((name) => /^(?:LANG$|LC_)/.test(name));
  const env = { ...Object.fromEntries(inherited.map((name) => [name, undefined])), LC_CTYPE: UTF8_LOCALE, TZ: "UTC" };
  const { stdout, timedOut } = await exec([file, ...args], { env, timeoutMs: 10_000 });
  if (timedOut) throw new Failure(`${program} did not answer in 10s. A network volume may be hanging.`);
  return stdout;
}
