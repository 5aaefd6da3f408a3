// Builds the command that resumes a session, and runs or prints it.

import { agentOf } from "../../agents/registry.ts";
import { agentDir, homeVariableValue, withoutCallerVariables } from "../../agents/sources.ts";
import { Failure } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { quoteCommand, quoteWord } from "../../base/quote.ts";
import { stripControls } from "../../base/text.ts";
import type { KnownSession, KnownSessions } from "../../catalog/known.ts";
import { copiesOf } from "../../catalog/list.ts";
import type { Settings, WorkContext } from "../../context.ts";
import { forgetCutOff } from "../../live/outside.ts";
import { runInTerminal } from "../../os/desktop.ts";
import { isDirectory, realPath, statIfPresent } from "../../os/files.ts";
import type { SessionRef, Source } from "../../sessions/session.ts";
import { runTmux } from "../../tmux/command.ts";
import { currentSocket } from "../../tmux/sockets.ts";
import { isInteractive, print } from "../terminal.ts";
import { chooseDirectory } from "./directory.ts";

export interface StartOptions extends WorkContext {
  known: KnownSessions;
  onlyPrint: boolean;
  /** The directory that the user asked for. */
  cwd?: string;
}

interface Launch {
  /** The session that goes on. */
  id: string;
  label: string;
  commands: string[][];
  cwd?: string;
  /** The variable that chooses the client's folder. Without a value it is unset. */
  folder?: { name: string; value?: string };
  /** Our own arguments that do the same, for commands that are too long to show or to send to tmux. */
  retry?: string[];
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

export async function startClient(session: KnownSession, target: Source & { id: string }, options: StartOptions) {
  const { id, dir } = target;
  const agent = agentOf(target);
  const { label, homeVariable, resumeHereFlags } = agent;
  const stored = agent.store.list(dir, () => {}).find((one) => one.id === id);
  if (!stored && !options.dryRun)
    throw new Failure(`${label} would not find this session, since its file lies outside ${label}'s folder.`);

  const own = session.transcript?.facts.cwd;
  const isGone = own !== undefined && !isDirectory(own);
  const cwd = isGone && !resumeHereFlags ? undefined : chooseDirectory(session, options);
  const isMoved = isGone || (cwd !== undefined && realPath(cwd) !== realPath(own ?? ""));
  if (isMoved && !resumeHereFlags) {
    const where = `${label} resumes a session only where it began, in ${session.cwd}${isGone ? ", which is gone" : ""}`;
    throw new Failure(`${where}. To go on elsewhere in a new session, add --in ${target.agent} --cwd DIR.`);
  }
  const first = stored && agent.beforeResume?.(stored);
  const resuming = [...agent.resumeCommand(id, dir), ...((isMoved && resumeHereFlags) || [])];
  const folder = { name: homeVariable, value: homeVariableValue(agent, dir, process.env, options.settings.home) };
  await launch({ id: session.id, label, commands: [...(first ? [first] : []), resuming], cwd, folder }, options);
}

/** Runs the commands in this terminal, or prints them as one line for a shell. */
export async function launch({ id, label, commands, cwd, folder, retry }: Launch, options: StartOptions) {
  const unsetting = folder && process.env[folder.name] !== undefined ? `env -u ${folder.name} ` : "";
  const prefix = folder?.value === undefined ? unsetting : `${folder.name}=${quoteWord(folder.value)} `;
  const steps = commands.map((argv) => prefix + quoteCommand(argv));
  const line = (cwd ? [`cd ${quoteWord(cwd)}`, ...steps] : steps).join(" && ");
  if (options.onlyPrint) {
    if (stripControls(line) !== line)
      throw new Failure("Its directory has a control character, so resume it without --print.");
    return print(line);
  }
  const againWith = (program: string[]) => (retry ? quoteCommand([...program, ...retry]) : line);
  if (!isInteractive()) throw new Failure(`${label} needs a terminal. Run this in one:\n  ${againWith(["agentcron"])}`);
  await forgetCutOff(options, id);
  // Inside tmux, only a popup has no pane. A client there would end with the popup, and be in no snapshot.
  if (process.env.TMUX && !process.env.TMUX_PANE) {
    const short = againWith(process.argv.slice(0, 2));
    // The shell that follows keeps the client's last words on the screen.
    await runTmux({ socket: currentSocket() }, [["new-window", "/bin/sh", "-c", `${short}; exec "$SHELL"`]]);
    return;
  }
  // The client does run in this pane, and snapshots go by that variable.
  const { TMUX_PANE: _, ...unset } = withoutCallerVariables(process.env);
  const env = { ...unset, ...(folder && { [folder.name]: folder.value }), ...(cwd && { PWD: cwd }) };
  for (const argv of commands) {
    process.exitCode = await runInTerminal(argv, { cwd, env });
    if (process.exitCode !== 0) return;
  }
}
