import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../base/errors.ts";
import { statIfPresent } from "../os/files.ts";
import { NoServer, runTmux, ServerHungUp, type TmuxOptions } from "./command.ts";

/** A pane option in which restore records what it has put there. */
export const MARK_OPTION = "@agentcron-restored";
/** A pane option that names a session which was waiting for the user when it was cut off, and when it was restored. */
export const WAIT_OPTION = "@agentcron-waiting";
/** A global option that holds the count of agents, for the status bar. */
export const COUNT_OPTION = "@agentcron";
/** A server that is exiting hangs up on its callers for a moment. One that goes on doing so is alive. */
const HANG_UP_RETRIES_MS = [50, 150, 300, 500];

const TEXT_FIELDS = {
  id: "pane_id",
  title: "pane_title",
  cwd: "pane_current_path",
  tty: "pane_tty",
  mark: MARK_OPTION,
  restoredWait: WAIT_OPTION,
  count: COUNT_OPTION,
  /** Changes when the cursor goes to a new line. */
  cursorLine: "cursor_y},#{history_size",
  session: "session_name",
  sessionId: "session_id",
  group: "session_group",
  windowId: "window_id",
  windowName: "window_name",
  layout: "window_layout",
} as const;
const NUMBER_FIELDS = {
  pid: "pane_pid",
  index: "pane_index",
  cursorRow: "cursor_y",
  windowIndex: "window_index",
  serverPid: "pid",
  serverStart: "start_time",
} as const;
const SWITCH_FIELDS = {
  active: "pane_active",
  dead: "pane_dead",
  inputOff: "pane_input_off",
  synchronized: "pane_synchronized",
  attached: "session_attached",
  windowActive: "window_active",
  zoomed: "window_zoomed_flag",
  autoNamed: "automatic-rename",
} as const;
const FIELDS = Object.entries({ ...TEXT_FIELDS, ...NUMBER_FIELDS, ...SWITCH_FIELDS });

export type Pane = Record<keyof typeof TEXT_FIELDS, string> &
  Record<keyof typeof NUMBER_FIELDS, number> &
  Record<keyof typeof SWITCH_FIELDS, boolean> & {
    socket: string;
    /** The other sessions that show it: those of its group, and those that its window is linked into. */
    alsoIn: { session: string; attached: boolean; grouped: boolean }[];
  };

export interface Server {
  socket: string;
  /** Differs for each server that has ever listened on the socket. */
  id: string;
  startedMs: number;
  /** Each once, in the order of sessions, windows and panes. */
  panes: Pane[];
}

/** Undefined if no server listens there, or it has no panes left. */
export async function readServer(socket: string, options?: TmuxOptions): Promise<Server | undefined> {
  if (!statIfPresent(socket)) return undefined;
  // Paths and titles may hold any character, and tmux versions differ in how they print control characters.
  const separator = `~${Math.random().toString(36).slice(2)}~`;
  const format = listingFormat(separator);
  for (let attempt = 0; ; attempt++) {
    try {
      const listing = await runTmux({ ...options, socket }, [["list-panes", "-a", "-F", format]]);
      return parseListing(listing, separator, socket);
    } catch (error) {
      if (error instanceof NoServer) return undefined;
      if (!(error instanceof ServerHungUp) || attempt === HANG_UP_RETRIES_MS.length) throw error;
      await sleep(HANG_UP_RETRIES_MS[attempt]);
    }
  }
}

export function listingFormat(separator: string): string {
  return FIELDS.map(([, name]) => `#{${name}}${separator}`).join("");
}

/** All or nothing: a listing with one bad row must not pass for a server with fewer panes. */
export function parseListing(text: string, separator: string, socket: string): Server | undefined {
  const values = text.split(separator);
  const unreadable = () =>
    new Failure(`tmux's list of the panes on ${socket} cannot be read. agentcron needs tmux 3.2 or later.`);
  if (values.pop()?.trim() !== "" || values.length % FIELDS.length !== 0) throw unreadable();
  const listed: Pane[] = [];
  for (let start = 0; start < values.length; start += FIELDS.length) {
    const pane = toPane(values.slice(start, start + FIELDS.length), socket);
    if (!pane) throw unreadable();
    listed.push(pane);
  }
  const [first] = listed;
  if (!first) return undefined;
  const { serverPid, serverStart } = first;
  return { socket, id: `${serverStart}-${serverPid}`, startedMs: serverStart * 1000, panes: withoutMirrors(listed) };
}

function toPane(values: string[], socket: string): Pane | undefined {
  const pane: Record<string, unknown> = { socket, alsoIn: [] };
  for (const [position, [key]] of FIELDS.entries()) {
    // The newline that ends a row comes before the next row's first field.
    const value = (position === 0 ? values[0]?.trim() : values[position]) ?? "";
    if (key in NUMBER_FIELDS && !/^\d+$/.test(value)) return undefined;
    pane[key] = key in NUMBER_FIELDS ? Number(value) : key in SWITCH_FIELDS ? /^[1-9]/.test(value) : value;
  }
  return /^%\d+$/.test(String(pane.id)) ? (pane as Pane) : undefined;
}

/** A pane counts for the oldest session that shows it. */
function withoutMirrors(listed: Pane[]): Pane[] {
  const age = (pane: Pane) => Number(pane.sessionId.slice(1));
  const panes = new Map<string, Pane>();
  for (const pane of listed.toSorted((a, b) => age(a) - age(b))) {
    const { session, attached, group } = pane;
    const original = panes.get(pane.id);
    if (original) original.alsoIn.push({ session, attached, grouped: group !== "" && group === original.group });
    else panes.set(pane.id, pane);
  }
  return [...panes.values()];
}
