// Takes the user to a session that is running, where a second client would split its transcript in two.

import { Failure } from "../../base/errors.ts";
import { quoteCommand } from "../../base/quote.ts";
import type { LiveSession } from "../../live/sessions.ts";
import { runInTerminal } from "../../os/desktop.ts";
import { realPath } from "../../os/files.ts";
import { findTmux, runTmux } from "../../tmux/command.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { viewPane } from "../../tmux/view.ts";
import { isInteractive, print, warn } from "../terminal.ts";

export async function goToPane(live: LiveSession, onlyPrint: boolean): Promise<void> {
  const running = live.match === "guess" ? "probably running" : "running";
  // Without its server, a pane's id could be any server's.
  if (!live.pane?.socket) {
    throw new Failure(
      `This session is ${running} in process ${live.pid}, and no tmux pane shows it. Go on there, or end that process first.`,
    );
  }
  const { id } = live.pane;
  const socket = realPath(live.pane.socket);
  const place = (await viewPane({ id, socket }))?.place;
  warn(`This session is ${running} in pane ${id}${place ? ` (${place})` : ""}.`);

  const isInside = Boolean(process.env.TMUX) && socket === currentSocket();
  const select = [
    ["select-window", "-t", id],
    ["select-pane", "-t", id],
  ];
  // Given a pane, both of these also select it and its window.
  const enter = [isInside ? "switch-client" : "attach-session", "-t", id];
  // tmux refuses to attach from inside another server's pane unless this variable is empty.
  const line = `${process.env.TMUX && !isInside ? "TMUX= " : ""}${quoteCommand(["tmux", "-S", socket, ...enter])}`;
  if (onlyPrint) return print(line);
  await runTmux({ socket }, select);
  if (isInside) {
    // With nobody attached there is no client to switch, and the pane is selected for the next one.
    if (await runTmux({ socket }, [["list-clients"]])) await runTmux({ socket }, [enter]);
  } else if (isInteractive() && !process.env.TMUX) {
    process.exitCode = await runInTerminal([findTmux() ?? "tmux", "-S", socket, ...enter]);
  } else print(`Attach with: ${line}`);
}
