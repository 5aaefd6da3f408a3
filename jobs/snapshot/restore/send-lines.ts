// Types each line once its pane shows a prompt, however long that shell takes to start.
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../../src/base/errors.ts";
import { asString, parseObject } from "../../../src/base/json.ts";
import { spawnDetached } from "../../../src/os/exec.ts";
import { readProcessTable } from "../../../src/os/processes/table.ts";
import { type Batch, type Connection, escapeFormat, runForEach, runTmux } from "../../../src/tmux/command.ts";
import { correctFromShells, findIdlePanes } from "../../../src/tmux/foreground.ts";
import { MARK_OPTION, type Pane, readServer } from "../../../src/tmux/panes.ts";
import { typeWord } from "./shell-line.ts";

const POLL_MS = 50;
const PROMPT_TIMEOUT_MS = 60_000;
/** How long to wait for a shell to redraw after Ctrl-C, if it shows no sign of having done so. */
const REDRAW_MS = 600;

export interface Typing {
  paneId: string;
  line: string;
  directory: string;
  mark: string;
  /** The pane was there before, so somebody may have left something at its prompt. */
  used: boolean;
}

interface Clearing {
  cursorLine: string;
  atMs: number;
  attempts: number;
}

/** For each line, its pane as it was just before typing, or why it was not typed. */
export async function typeLines<Line extends Typing>(tmux: Connection, typings: Line[]) {
  const results = new Map<Line, Pane | string>();
  const cleared = new Map<Typing, Clearing>();
  const deadlineMs = Date.now() + PROMPT_TIMEOUT_MS;
  for (let waiting = typings; waiting.length > 0; ) {
    const ids = new Set(waiting.map(({ paneId }) => paneId));
    const before = await listPanes(tmux, ids);
    const table = await readProcessTable();
    await correctFromShells([...before.values()], table);
    const idle = await findIdlePanes([...before.values()], table);
    // Listed again, since a start-up file may have changed directory just before its prompt was seen.
    const panes = idle.size > 0 ? await listPanes(tmux, ids) : before;
    if (panes !== before) await correctFromShells([...panes.values()], table);
    const batches = new Map<Line, Batch>();
    for (const typing of waiting) {
      const pane = panes.get(typing.paneId);
      const clearing = cleared.get(typing);
      if (!pane) results.set(typing, "its pane closed");
      else if (!idle.has(pane.id)) {
        if (Date.now() > deadlineMs) results.set(typing, `no prompt appeared in ${pane.id}, so nothing was typed`);
      } else if (!typing.used || isCleared(pane, clearing)) {
        results.set(typing, pane);
        batches.set(typing, enterLine(pane, typing));
      } else if (!clearing || Date.now() - clearing.atMs > REDRAW_MS) {
        cleared.set(typing, { cursorLine: pane.cursorLine, atMs: Date.now(), attempts: (clearing?.attempts ?? 0) + 1 });
        batches.set(typing, clearPrompt(pane));
      }
    }
    for (const [[typing], { error }] of await runForEach(tmux, [...batches], ([, batch]) => batch)) {
      if (error) results.set(typing, `tmux said: ${error}`);
    }
    waiting = waiting.filter((typing) => !results.has(typing));
    if (waiting.length > 0) await sleep(POLL_MS, undefined, { signal: tmux.signal });
  }
  return results;
}

/** The pane that restore runs in is busy with restore itself, so a helper types there once the prompt is back. */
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

async function listPanes(tmux: Connection, ids: ReadonlySet<string>): Promise<Map<string, Pane>> {
  const listed = (await readServer(tmux.socket, tmux))?.panes ?? [];
  return new Map(listed.filter(({ id }) => ids.has(id)).map((pane) => [pane.id, pane]));
}

/** bash drops a Ctrl-C that follows Escape closely, and fish redraws in place. So if the cursor stays, it is sent twice. */
function isCleared({ cursorLine }: Pane, clearing: Clearing | undefined): boolean {
  if (!clearing) return false;
  return clearing.cursorLine !== cursorLine || (clearing.attempts > 1 && Date.now() - clearing.atMs > REDRAW_MS);
}

/** Only Ctrl-C also ends an open quote, a history search or vi's command mode, and it leaves the text on the screen. */
function clearPrompt({ id }: Pane): Batch {
  return [
    ["copy-mode", "-q", "-t", id],
    ["send-keys", "-t", id, "C-c"],
  ];
}

function enterLine({ id, cwd }: Pane, { line, directory, mark }: Typing): Batch {
  // A shell's start-up files may have taken it elsewhere.
  const text = cwd === directory ? line : `cd ${typeWord(directory)} && ${line}`;
  return [
    ["copy-mode", "-q", "-t", id],
    // For a shell that ignores Ctrl-C, and keys that came since.
    ["send-keys", "-t", id, "C-k", "C-u"],
    ["send-keys", "-t", id, "-l", "--", text],
    ["send-keys", "-t", id, "Enter"],
    ["set-option", "-p", "-t", id, MARK_OPTION, mark],
  ];
}
