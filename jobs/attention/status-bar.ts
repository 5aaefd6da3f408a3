// Keeps the tmux option `@agentcron` at what `sessions --count` prints, so that a status bar need start no program.
import { ifReadable } from "../../src/base/errors.ts";
import type { Catalog } from "../../src/catalog/catalog.ts";
import type { LiveSessions } from "../../src/live/sessions.ts";
import { describeCount, mayBeLive, statusOf, unwrittenStatus } from "../../src/live/status.ts";
import { tryTmux } from "../../src/tmux/command.ts";
import { COUNT_OPTION, type Server } from "../../src/tmux/panes.ts";

export function countAgents(catalog: Catalog, holders: LiveSessions): string {
  const spoken = new Map(
    catalog.listing.sessions.flatMap((listed) => {
      const ref = mayBeLive(listed, holders) && catalog.settle(listed);
      const facts = ref && ifReadable(() => catalog.describe(ref).facts);
      return facts && facts.turns > 0 && !facts.worker ? [[ref.id, statusOf({ ref, holders }, facts)] as const] : [];
    }),
  );
  const unspoken = [...holders.values()].filter(({ sessionId, background }) => !background && !spoken.has(sessionId));
  return describeCount([...spoken.values(), ...unspoken.map(unwrittenStatus)]);
}

/** `shownOn` and the result are the sockets that show a count. A server is not listed once its last agent has left. */
export async function showCount(count: string, servers: readonly Server[], shownOn: string[]): Promise<string[]> {
  const listed = servers.map(({ socket }) => socket);
  // A server that has ended has no status bar, and one that hangs is the snapshot's to report.
  const setOption = (socket: string, text: string) => tryTmux(socket, 2000, [["set-option", "-g", COUNT_OPTION, text]]);
  await Promise.all([
    ...servers.filter(({ panes }) => panes[0]?.count !== count).map(({ socket }) => setOption(socket, count)),
    ...shownOn.filter((socket) => !listed.includes(socket)).map((socket) => setOption(socket, "")),
  ]);
  return count ? listed : [];
}
