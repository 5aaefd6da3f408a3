// Takes the user to a session that is running, where a second client would split its transcript in two.

import { Failure } from "../../../src/base/errors.ts";
import { quoteCommand } from "../../../src/base/quote.ts";
import { print, warn } from "../../../src/cli/terminal.ts";
import type { LiveSession } from "../../../src/live/sessions.ts";
import { runInTerminal } from "../../../src/os/desktop.ts";
import { realPath } from "../../../src/os/files.ts";
import { findTmux, runTmux } from "../../../src/tmux/command.ts";
import { currentSocket } from "../../../src/tmux/sockets.ts";
import { viewPane } from "../../../src/tmux/view.ts";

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
  } else if (process.stdin.isTTY && process.stdout.isTTY && !process.env.TMUX) {
    process.exitCode = await runInTerminal([findTmux() ?? "tmux", "-S", socket, ...enter]);
  } else print(`Attach with: ${line}`);
}
