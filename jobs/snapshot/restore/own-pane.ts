// The pane that restore runs in is busy with restore itself, so a helper types there once the prompt is back.
import { UsageError } from "../../../src/base/errors.ts";
import { asString, parseObject } from "../../../src/base/json.ts";
import { spawnDetached } from "../../../src/os/exec.ts";
import { programName } from "../../../src/os/processes/program.ts";
import { escapeFormat, runTmux } from "../../../src/tmux/command.ts";
import { acceptsKeys, foregroundProgram } from "../../../src/tmux/foreground.ts";
import type { Pane } from "../../../src/tmux/panes.ts";
import type { Scene } from "../capture.ts";
import { type Typing, typeLines } from "./send-lines.ts";

/** The pane in which this command was typed. One in which a script, an editor or an agent ran it stays busy. */
export function findOwnPane(panes: readonly Pane[], { table }: Scene): Pane | undefined {
  const lineage = table.lineage(process.pid);
  return panes.find((pane) => {
    const typed = foregroundProgram(pane.pid, table);
    if (!typed || typed.pid === pane.pid || !lineage.includes(typed) || !acceptsKeys(pane)) return false;
    const isLauncher = /^(?:npm|npx)\b/.test(programName(typed.argv));
    return typed.pid === process.pid || isLauncher;
  });
}

export async function deferTyping(socket: string, typing: Typing): Promise<void> {
  const request = JSON.stringify({ socket, ...typing });
  await spawnDetached([process.execPath, process.argv[1] ?? "", "restore-own-pane", request]);
}

export async function typeAfterExit(request: string): Promise<void> {
  const fields = parseObject(request) ?? {};
  const [socket, paneId, line, directory, mark] = ["socket", "paneId", "line", "directory", "mark"].map((key) =>
    asString(fields[key]),
  );
  if (!socket || !paneId || !line || !directory || !mark)
    throw new UsageError("This command is for restore's own use.");
  const [result] = (await typeLines({ socket }, [{ paneId, line, directory, mark, used: true }])).values();
  if (typeof result !== "string") return;
  // Restore has long since reported, so tmux's status line is the only way left to the user. It also expands `%`.
  const message = escapeFormat(`agentcron: ${result}. Start this yourself: ${line}`).replaceAll("%", "%%");
  await runTmux({ socket }, [["display-message", "-d", "0", message]]);
}
