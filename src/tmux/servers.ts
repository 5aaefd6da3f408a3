import { describeError, isExpected } from "../base/errors.ts";
import type { TmuxOptions } from "./command.ts";
import type { Server } from "./panes.ts";
import { readServer } from "./panes.ts";

export interface Listings {
  /** Undefined for a socket with no server. A socket that could not be read is absent. */
  bySocket: Map<string, Server | undefined>;
  servers: Server[];
  problems: string[];
}

/** One server that hangs or talks nonsense does not hide the others. */
export async function listServers(sockets: readonly string[], options: TmuxOptions): Promise<Listings> {
  const results = await Promise.allSettled(sockets.map((socket) => readServer(socket, options)));
  const listings: Listings = { bySocket: new Map(), servers: [], problems: [] };
  for (const [position, result] of results.entries()) {
    if (result.status === "fulfilled") {
      listings.bySocket.set(sockets[position] ?? "", result.value);
      if (result.value) listings.servers.push(result.value);
    } else if (isExpected(result.reason)) listings.problems.push(describeError(result.reason));
    else throw result.reason;
  }
  return listings;
}
