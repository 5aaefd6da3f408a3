import { Failure, isExpected } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { type ExecOptions, exec, findProgram } from "../os/exec.ts";

/** Where Homebrew and MacPorts put tmux. A timer's PATH has neither. */
const EXTRA_PATH = "/usr/local/bin:/opt/homebrew/bin:/opt/local/bin";
const DEFAULT_TIMEOUT_MS = 30_000;
/** tmux refuses a call of 16 KB, and one of over 1,000 words. */
const MAX_CALL_BYTES = 4000;
const BATCH_OVERHEAD_BYTES = 40;
const NO_SERVER =
  /^(?:no server running on|error connecting to .*\((?:No such file|Connection refused)|no current target|no sessions)/m;
const HUNG_UP = /^(?:server exited|lost server|protocol version mismatch)/m;

export const MISSING_TMUX =
  "tmux is not on PATH. Install it (apt install tmux, or brew install tmux), or add its folder to PATH.";
export const noAnswer = (socket: string) =>
  new Failure(`The tmux server on ${socket} does not answer. Check that it is not stopped.`);

/** Nothing listens on the socket, or the server has no sessions. */
export class NoServer extends Failure {}

/** The server took the call and closed it. Either it is exiting, or it is of another tmux version. */
export class ServerHungUp extends Failure {}

export interface TmuxOptions extends Pick<ExecOptions, "cwd" | "signal" | "timeoutMs"> {
  /** Changes to the environment, which a server that this call starts passes on to every pane. */
  env?: Record<string, string | undefined>;
}

export function findTmux(): string | undefined {
  return findProgram("tmux", process.env.PATH) ?? findProgram("tmux", EXTRA_PATH);
}

export interface Connection extends TmuxOptions {
  socket: string;
}

/** Commands that belong together. tmux stops at the first that fails. */
export type Batch = string[][];

/** Gives what the commands print. */
export async function runTmux(connection: Connection, batch: Batch): Promise<string> {
  const { output, error } = await callTmux(connection, batch);
  if (error === undefined) return output;
  const message = `tmux ${batch[0]?.[0]} failed on ${connection.socket}: ${error}`;
  if (HUNG_UP.test(error)) {
    const fix = "If tmux was upgraded, put the version that started this server first on PATH, or restart the server.";
    throw new ServerHungUp(`${message}. ${fix}`);
  }
  throw NO_SERVER.test(error) ? new NoServer(message) : new Failure(message);
}

/** For a call that may come to nothing. Gives "" where there is no socket, or its server has ended or hangs. */
export async function tryTmux(socket: string | undefined, timeoutMs: number, batch: Batch): Promise<string> {
  if (!socket) return "";
  return runTmux({ socket, timeoutMs }, batch).catch((error) => (isExpected(error) ? "" : Promise.reject(error)));
}

/** Runs a batch for each item, in as few calls as fit. A batch that fails does not stop the others. */
export async function runForEach<Item>(connection: Connection, items: readonly Item[], toBatch: (item: Item) => Batch) {
  const batches = items.map((item): [Item, Batch] => [item, toBatch(item)]);
  const done = `done-${Math.random().toString(36).slice(2)}`;
  const results: [Item, { output: string; error?: string }][] = [];
  while (results.length < batches.length) {
    const sent = takeWhatFits(batches.slice(results.length));
    const commands = sent.flatMap(([, batch]) => [...batch, ["display-message", "-p", done]]);
    const { output, error } = await callTmux(connection, commands);
    const outputs = output.split(`${done}\n`);
    for (const [position, [item]] of sent.slice(0, outputs.length).entries()) {
      const finished = position < outputs.length - 1;
      results.push([item, { output: outputs[position] ?? "", error: finished ? undefined : (error ?? "no answer") }]);
    }
  }
  return results;
}

function takeWhatFits<Entry extends [unknown, Batch]>(batches: Entry[]): Entry[] {
  let bytes = 0;
  return batches.filter(([, batch], position) => {
    bytes += Buffer.byteLength(batch.join()) + BATCH_OVERHEAD_BYTES;
    return position === 0 || bytes < MAX_CALL_BYTES;
  });
}

async function callTmux(connection: Connection, batch: Batch): Promise<{ output: string; error?: string }> {
  const program = findTmux();
  if (!program) throw new Failure(MISSING_TMUX);
  // tmux ends a command at any word that ends in a semicolon.
  const words = batch.flatMap((command) => [";", ...command.map((word) => word.replace(/;$/, "\\;"))]).slice(1);
  const { socket, timeoutMs = DEFAULT_TIMEOUT_MS, signal, env, cwd } = connection;
  // Without -u and a UTF-8 locale, as under a timer, tmux prints `_` for tabs, newlines and all that is not ASCII.
  const argv = [program, "-u", "-S", socket, ...words];
  const { stdout, stderr, exitCode, timedOut } = await exec(argv, { timeoutMs, signal, env, cwd, isRoutine: true });
  if (timedOut) throw noAnswer(socket);
  return { output: stdout, error: exitCode === 0 ? undefined : oneLine(stderr) || `exit ${exitCode}` };
}

/** For names and directories, in which tmux would expand `#{...}` and run `#(...)`. */
export function escapeFormat(text: string): string {
  // A run of hashes before a bracket is a style, which tmux leaves as it is.
  return text.replace(/#+\[?/g, (run) => (run.endsWith("[") ? run : run + run));
}
