import { getOrMake } from "../base/group.ts";
import { type ProcessTable, readProcessTable } from "../os/processes/table.ts";
import type { Source } from "../sessions/session.ts";
import type { Server } from "../tmux/panes.ts";
import { type Listings, type ListOptions, listServers } from "../tmux/servers.ts";
import { surveyAgents } from "./survey.ts";

/** The panes, processes and agents of one moment. Each is read once, however many ask, so a tick's looks share one. */
export class Surveyor {
  readonly sources: readonly Source[];
  readonly #listings = new Map<string, Promise<Listings>>();
  readonly #surveys = new Map<readonly Server[] | undefined, ReturnType<typeof surveyAgents>>();
  #table: Promise<ProcessTable> | undefined;

  constructor(sources: readonly Source[]) {
    this.sources = sources;
  }

  /** The first to ask about these sockets says how long to wait for them. */
  servers(sockets: readonly string[], options: ListOptions): Promise<Listings> {
    // With several sockets, a table read for a missing one would be older than the panes of the others.
    const readTable = sockets.length === 1 ? () => this.table() : undefined;
    return getOrMake(this.#listings, sockets.join("\0"), () => listServers(sockets, { ...options, readTable }));
  }

  table(): Promise<ProcessTable> {
    this.#table ??= readProcessTable();
    return this.#table;
  }

  agents(servers: readonly Server[]) {
    const panes = servers.flatMap((server) => server.panes);
    const key = servers.length > 0 ? servers : undefined;
    return getOrMake(this.#surveys, key, async () => surveyAgents(this.sources, await this.table(), panes));
  }
}
