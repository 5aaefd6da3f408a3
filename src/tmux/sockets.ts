import path from "node:path";
import { Failure } from "../base/errors.ts";
import { makePrivateFolder, realPath, statIfPresent } from "../os/files.ts";

/** Takes a name, as for `tmux -L`, or a path. */
export function resolveSocket(socket: string): string {
  if (socket.includes("/")) return realPath(socket);
  return realPath(path.join(process.env.TMUX_TMPDIR || "/tmp", `tmux-${process.getuid?.()}`, socket));
}

export const defaultSocket = () => resolveSocket("default");

/** The server that a plain `tmux` would reach: the one that this process runs in, else the default. */
export function currentSocket(): string {
  return realPath(socketIn(process.env.TMUX) ?? defaultSocket());
}

/** The default server, the caller's, and these others. */
export function knownSockets(others: readonly string[] = []): string[] {
  return [...new Set([defaultSocket(), currentSocket(), ...[...new Set(others)].map(resolveSocket)])];
}

/** Where a saved socket belongs now: under its name, if it was another account's or its TMUX_TMPDIR has gone. */
export function socketHere(saved: string): string {
  const folder = path.dirname(saved);
  const owner = /^tmux-(\d+)$/.exec(path.basename(folder))?.[1];
  const isElsewhere = owner && (Number(owner) !== process.getuid?.() || !statIfPresent(path.dirname(folder)));
  return isElsewhere ? resolveSocket(path.basename(saved)) : saved;
}

/** A reboot empties /tmp. For a socket given by path, tmux neither makes the folder nor checks whose it is. */
export function prepareSocketFolder(socket: string): void {
  const folder = path.dirname(socket);
  makePrivateFolder(folder);
  if (/^tmux-\d+$/.test(path.basename(folder)) && statIfPresent(folder)?.uid !== process.getuid?.()) {
    throw new Failure(`${folder} belongs to another user, so it is not safe for a tmux socket. Remove it.`);
  }
}

/** The value of TMUX is `socket,pid,session`. */
export function socketIn(tmuxVariable: string | undefined): string | undefined {
  return tmuxVariable?.replace(/,\d+,-?\d+$/, "") || undefined;
}
