// Builds the command that resumes a session, and runs or prints it.

import path from "node:path";
import { agentOf } from "../../agents/registry.ts";
import { agentDir, homeVariableValue, withoutCallerVariables } from "../../agents/sources.ts";
import { Failure, ifReadable } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { quoteCommand, quoteWord } from "../../base/quote.ts";
import { stripControls } from "../../base/text.ts";
import { copiesOf } from "../../catalog/list.ts";
import type { Settings, WorkContext } from "../../context.ts";
import { runInTerminal } from "../../os/desktop.ts";
import { realPath, statIfPresent } from "../../os/files.ts";
import type { SessionRef, Source } from "../../sessions/session.ts";
import { runTmux } from "../../tmux/command.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { print } from "../terminal.ts";

interface Target extends Source {
  id: string;
  cwd?: string;
}

/**
 * The agent's folder to resume in: the one that its client uses anyway, unless the session lies in another. An archived
 * session goes back where it came from, if that is one of this user's folders.
 */
export function chooseFolder(ref: SessionRef, { home, sources }: Settings): string {
  const usual = agentDir(agentOf(ref), process.env, home);
  if (copiesOf(ref).some(({ dir }) => isWithin(realPath(usual), realPath(dir)))) return usual;
  const isOurs = sources.some(({ dir }) => dir === ref.dir) || (isWithin(home, ref.dir) && statIfPresent(ref.dir));
  return ref.archivedIn && !isOurs ? usual : ref.dir;
}

export async function startClient(target: Target, options: WorkContext & { onlyPrint: boolean }): Promise<void> {
  const { id, dir, cwd } = target;
  const agent = agentOf(target);
  const stored = agent.store.list(dir, () => {}).find((session) => session.id === id);
  if (!stored && !options.dryRun)
    throw new Failure(
      `${agent.label} would not find this session, since its file lies outside ${agent.label}'s folder.`,
    );
  const { homeVariable } = agent;
  const value = homeVariableValue(agent, dir, process.env, options.settings.home);
  const first = stored && agent.beforeResume?.(stored);
  const commandsWith = (flags: string[]) => [...(first ? [first] : []), [...agent.resumeCommand(id, dir), ...flags]];
  const unsetting = process.env[homeVariable] === undefined ? "" : `env -u ${homeVariable} `;
  const prefix = value === undefined ? unsetting : `${homeVariable}=${quoteWord(value)} `;
  const lineOf = (commands: string[][]) => commands.map((argv) => prefix + quoteCommand(argv)).join(" && ");

  if (cwd && !(path.isAbsolute(cwd) && ifReadable(() => statIfPresent(cwd))?.isDirectory())) {
    const elsewhere = agent.resumeHereFlags
      ? `, or go to the directory to work in and run:\n  ${lineOf(commandsWith(agent.resumeHereFlags))}`
      : `: ${agent.label} resumes a session only where it began.`;
    throw new Failure(`The session's directory ${cwd} is gone. Bring it back and resume again${elsewhere}`);
  }
  const commands = commandsWith([]);
  const line = `${cwd ? `cd ${quoteWord(cwd)} && ` : ""}${lineOf(commands)}`;
  if (options.onlyPrint) {
    if (stripControls(line) !== line)
      throw new Failure("Its directory has a control character, so resume it without --print.");
    return print(line);
  }
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new Failure(`${agent.label} needs a terminal. Run this in one:\n  ${line}`);
  // Inside tmux, only a popup has no pane. A client there would end with the popup, and be in no snapshot.
  if (process.env.TMUX && !process.env.TMUX_PANE) {
    // The shell that follows keeps the client's last words on the screen.
    await runTmux({ socket: currentSocket() }, [["new-window", "/bin/sh", "-c", `${line}; exec "$SHELL"`]]);
    return;
  }
  // The client does run in this pane, and snapshots go by that variable.
  const { TMUX_PANE: _, ...unset } = withoutCallerVariables(process.env);
  const env = { ...unset, [homeVariable]: value, ...(cwd && { PWD: cwd }) };
  for (const argv of commands) {
    process.exitCode = await runInTerminal(argv, { cwd, env });
    if (process.exitCode !== 0) return;
  }
}
