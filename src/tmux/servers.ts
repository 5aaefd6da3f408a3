// Reads several tmux servers at once, and tells a server that has ended from one that cannot be reached.
import path from "node:path";
import { describeOrRethrow, Failure } from "../base/errors.ts";
import { quoteWord } from "../base/quote.ts";
import { realPath, statIfPresent } from "../os/files.ts";
import { programName } from "../os/processes/program.ts";
import { type ProcessTable, readProcessTable } from "../os/processes/table.ts";
import { noAnswer, type TmuxOptions } from "./command.ts";
import { readServer, type Server } from "./panes.ts";

export type Listings = Awaited<ReturnType<typeof listServers>>;

export interface ListOptions extends TmuxOptions {
  /** Once one server has answered, the others get only this much longer. */
  patienceMs?: number;
  /** For a caller that needs the processes anyway. */
  readTable?(): Promise<ProcessTable>;
}

/** One server that hangs or talks nonsense does not hide the others. */
export async function listServers(sockets: readonly string[], options: ListOptions) {
  const results = new Map<string, Server | undefined | Error>();
  const giveUp = new AbortController();
  const signal = AbortSignal.any([giveUp.signal, ...(options.signal ? [options.signal] : [])]);
  let timer: NodeJS.Timeout | undefined;
  // The calls that are given up on are not awaited: a stopped server keeps their pipes open.
  await new Promise<void>((stopWaiting) => {
    const reads = sockets.map(async (socket) => {
      const server = await readOrExplain(socket, { ...options, signal }).catch((error: Error) => error);
      results.set(socket, server);
      if (server && !(server instanceof Error) && options.patienceMs !== undefined)
        timer ??= setTimeout(stopWaiting, options.patienceMs);
    });
    void Promise.all(reads).then(() => stopWaiting());
  });
  clearTimeout(timer);
  giveUp.abort();
  options.signal?.throwIfAborted();

  /** Undefined for a socket with no server. A socket that could not be read is among the `problems` instead. */
  const bySocket = new Map<string, Server | undefined>();
  const problems = new Map<string, string>();
  for (const socket of sockets) {
    const result = results.has(socket) ? results.get(socket) : noAnswer(socket);
    if (result instanceof Error) problems.set(socket, describeOrRethrow(result));
    else bySocket.set(socket, result);
  }
  return { bySocket, problems, servers: [...bySocket.values()].filter((server) => server !== undefined) };
}

/** A cleaner of /tmp can remove the socket of a server that still runs. */
async function readOrExplain(socket: string, options: ListOptions): Promise<Server | undefined> {
  if (statIfPresent(socket)) return readServer(socket, options);
  const table = await (options.readTable ?? readProcessTable)();
  const withPanes = table.all.filter(({ argv, pid }) => /^tmux/.test(programName(argv)) && table.children(pid)[0]);
  if (withPanes.length === 0) return undefined;
  const bound = await table.backend.boundSockets(withPanes.map(({ pid }) => pid));
  const [pid] = [...bound].find(([, paths]) => paths.some((file) => realPath(file) === realPath(socket))) ?? [];
  // A server that has started meanwhile has made the file.
  if (pid === undefined || statIfPresent(socket)) return undefined;
  const folder = path.dirname(socket);
  const fix = `${statIfPresent(folder) ? "" : `mkdir -m 700 ${quoteWord(folder)} && `}kill -USR1 ${pid}`;
  throw new Failure(`The tmux server still runs, but its socket ${socket} was removed. To get it back, run: ${fix}`);
}
