// What a pane is doing: which program has its keyboard, and whether that is a shell at its prompt.

import { exec } from "../os/exec.ts";
import { isInteractiveShell, isShell, isShellWrapper, programName } from "../os/processes/program.ts";
import type { ProcessDetails, ProcessInfo, ProcessTable } from "../os/processes/table.ts";
import { runForEach } from "./command.ts";
import type { Pane } from "./panes.ts";

const DEVICE_FLAG = process.platform === "linux" ? "-F" : "-f";
const STTY_SCRIPT = `for tty; do stty ${DEVICE_FLAG} "$tty" -a; echo @@; done`;
const LINE_EDITING_SHELL = /^(?:bash|fish|tcsh|zsh)$/;
/** Prompt themes start their helpers while the shell starts. */
const START_UP_MS = 5000;
/** An empty line, or one that ends like `Name:` or `Update? [y/N]`. */
const NO_PROMPT = /(?:^|[?:\])])\s*$/;

/** The first program of the line that was typed, never one that it started. The shell itself if there is none. */
export function foregroundProgram(panePid: number, table: ProcessTable): ProcessInfo | undefined {
  return pathToForeground(panePid, table).at(-1);
}

/** The pane's shells and shell wrappers, outermost first, and then the program that was typed. */
function pathToForeground(panePid: number, table: ProcessTable): ProcessInfo[] {
  const nextAfter = ({ pid, argv, foreground }: ProcessInfo) => {
    if (isShellWrapper(argv)) return table.children(pid).find((child) => isShell(child.argv));
    if (!isInteractiveShell(argv) || foreground) return undefined;
    return table.children(pid).find((child) => table.family(child.pid).some((below) => below.foreground));
  };
  let current = table.get(panePid);
  if (current && runsStartCommand(current.argv)) current = table.children(panePid)[0] ?? current;
  const passed = new Set<ProcessInfo>();
  for (; current && !passed.has(current); current = nextAfter(current)) passed.add(current);
  return [...passed];
}

/**
 * Sets `cwd` and `tty` from the pane's shell where tmux cannot know them. It reports a shell wrapper's own, and on macOS
 * no directory at all while the foreground job's leader is root's (`top`) or has exited (`git log | less`).
 */
export async function correctFromShells(panes: readonly Pane[], table: ProcessTable): Promise<void> {
  const doubtful = panes.flatMap((pane) => {
    const path = pane.dead ? [] : pathToForeground(pane.pid, table);
    const wrapperAt = path.findLastIndex(({ argv }) => isShellWrapper(argv));
    const shell = path.findLast(({ argv }) => isInteractiveShell(argv)) ?? path[0];
    const wrapped = wrapperAt < 0 ? undefined : path[wrapperAt + 1];
    return shell && (wrapped || pane.cwd === "") ? { pane, shell, wrapped } : [];
  });
  const pids = doubtful.flatMap(({ shell, wrapped = shell }) => [shell.pid, wrapped.pid]);
  const details = await table.backend.inspect(pids);
  for (const { pane, shell, wrapped } of doubtful) {
    pane.cwd = details.get(shell.pid)?.cwd ?? pane.cwd;
    if (wrapped) pane.tty = details.get(wrapped.pid)?.input ?? pane.tty;
  }
}

/** The ids of one server's panes in which typed text would reach a shell's prompt and nothing else. */
export async function findIdlePanes(panes: readonly Pane[], table: ProcessTable): Promise<Set<string>> {
  const candidates = panes.flatMap((pane) => {
    const shell = foregroundProgram(pane.pid, table);
    if (!shell?.foreground || !isInteractiveShell(shell.argv) || !acceptsKeys(pane)) return [];
    const editsLines = LINE_EDITING_SHELL.test(programName(shell.argv)) && !shell.argv.includes("--noediting");
    const isHelper = (child: ProcessInfo) => editsLines && child.startMs - shell.startMs < START_UP_MS;
    const children = table.children(shell.pid).filter(({ foreground }) => foreground);
    if (!children.every(isHelper)) return [];
    const helpers = children.flatMap(({ pid }) => table.family(pid));
    return editsLines || shell.state === "sleeping" ? { pane, shell, helpers, editsLines } : [];
  });
  const doubtful = candidates.flatMap(({ pane, shell, helpers }) =>
    shell.pid === pane.pid ? helpers : [shell, ...helpers],
  );
  const details = await table.backend.inspect(doubtful.map(({ pid }) => pid));
  // The shell of `curl ... | sh` reads a script, and a menu that a start-up file runs is no helper.
  const listening = candidates.filter(({ pane: { tty }, shell, helpers }) => {
    const readsKeys = (helper?: ProcessDetails) => helper?.input === tty || helper?.openFiles.includes("/dev/tty");
    return (details.get(shell.pid)?.input ?? tty) === tty && !helpers.some(({ pid }) => readsKeys(details.get(pid)));
  });
  // A shell that runs `read` or a sourced script has no child to give it away, but its line editor is off.
  const editing = await withLineEditorOn(listening.filter(({ editsLines }) => editsLines).map(({ pane }) => pane));
  // dash and ksh may have no line editor, so only their screen tells `read` from a prompt.
  const prompting = await withPrompt(listening.filter(({ editsLines }) => !editsLines).map(({ pane }) => pane));
  return new Set([...editing, ...prompting].map(({ id }) => id));
}

/** The panes must be of one server. */
async function withPrompt(panes: Pane[]): Promise<Pane[]> {
  const lines = await runForEach({ socket: panes[0]?.socket ?? "" }, panes, ({ id, cursorRow }) => [
    ["capture-pane", "-p", "-t", id, "-S", String(cursorRow), "-E", String(cursorRow)],
  ]);
  return lines.filter(([, { output }]) => !NO_PROMPT.test(output)).map(([pane]) => pane);
}

/** The pane in which this command was typed. One in which a script, an editor or an agent ran it stays busy. */
export function findOwnPane(panes: readonly Pane[], table: ProcessTable): Pane | undefined {
  const lineage = table.lineage(process.pid);
  return panes.find((pane) => {
    const typed = foregroundProgram(pane.pid, table);
    if (!typed || typed.pid === pane.pid || !lineage.includes(typed) || !acceptsKeys(pane)) return false;
    const isLauncher = /^(?:npm|npx)\b/.test(programName(typed.argv));
    return typed.pid === process.pid || isLauncher;
  });
}

/** Keys sent to a synchronized pane reach its neighbours too. */
function acceptsKeys({ dead, inputOff, synchronized }: Pane): boolean {
  return !dead && !inputOff && !synchronized;
}

/** tmux runs a pane's own command with `sh -c`. One with several steps is a script. */
function runsStartCommand(argv: readonly string[]): boolean {
  return isShell(argv) && argv[1] === "-c" && !/[;&\n]/.test(argv.slice(2).join(" "));
}

/** Leaves out those whose terminal is set as for `read`. One whose settings cannot be read stays. */
async function withLineEditorOn(panes: Pane[]): Promise<Pane[]> {
  if (panes.length === 0) return [];
  const { stdout } = await exec(["/bin/sh", "-c", STTY_SCRIPT, "sh", ...panes.map(({ tty }) => tty)], {
    env: { PATH: `/bin:/usr/bin:${process.env.PATH}` },
    timeoutMs: 15_000,
  });
  const settings = stdout.split("@@");
  return panes.filter((_, position) => !isPlain(settings[position] ?? ""));
}

/** "Press any key" turns off lines and echo too, but only a line editor keeps Enter apart from Ctrl-J. */
function isPlain(settings: string): boolean {
  const flags = new Set(settings.split(/\s+/));
  return flags.has("icanon") || flags.has("echo") || (flags.has("icrnl") && !flags.has("inlcr"));
}
