// A pane as its user knows it: where it is, and whether they are looking at it.
import { statSync } from "node:fs";
import { MINUTE_MS } from "../base/duration.ts";
import { ifReadable } from "../base/errors.ts";
import { tryTmux } from "./command.ts";

/** A terminal stays attached when its user walks away, so only a recent key shows that someone is there. */
const PRESENT_MS = 5 * MINUTE_MS;

/** `place` is `session:window.pane`. Undefined outside tmux, or if the server does not answer. */
export async function viewPane(pane: { id: string; socket?: string } | undefined) {
  if (!pane) return undefined;
  const output = await tryTmux(pane.socket, 5000, [
    ["display-message", "-p", "-t", pane.id, "#{session_name}:#{window_index}.#{pane_index}"],
    // A client counts as focused unless `focus-events` is on and its terminal has said otherwise.
    ["list-clients", "-F", "#{pane_id} #{client_activity} #{client_flags} #{pane_tty}"],
  ]);
  const [place, ...clients] = output.split("\n");
  const isWatched = clients
    .map((client) => client.split(" "))
    .some(([id, seconds, flags = "", tty = ""]) => {
      if (id !== pane.id || !flags.includes("focused")) return false;
      // In control mode, as in iTerm2, keys arrive as commands and count as no activity. The pane still reads them.
      const readMs = flags.includes("control-mode") ? ifReadable(() => statSync(tty).atimeMs) : undefined;
      return Date.now() - Math.max(Number(seconds) * 1000, readMs ?? 0) < PRESENT_MS;
    });
  return place ? { place, isWatched } : undefined;
}
