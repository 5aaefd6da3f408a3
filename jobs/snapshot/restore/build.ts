// Makes the server, sessions, windows and splits that are missing. Every new pane runs the user's usual shell.

import { isAgentVariable } from "../../../src/agents/sources.ts";
import { type Batch, type Connection, escapeFormat, runForEach } from "../../../src/tmux/command.ts";
import { parseLayout } from "../../../src/tmux/layout.ts";
import { type Pane, readServer } from "../../../src/tmux/panes.ts";
import { prepareSocketFolder } from "../../../src/tmux/sockets.ts";
import type { Addition } from "./place.ts";
import { fail, markAsUnstarted, type Step } from "./step.ts";

/** Ours, tmux's, and those with which a service manager or npm describes this one run. */
const OF_THIS_RUN =
  /^(?:AGENTCRON_\w+|TMUX|TMUX_PANE|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|MANAGERPID|SYSTEMD_EXEC_PID|MEMORY_PRESSURE_\w+|TRIGGER_\w+|XPC_SERVICE_NAME|INIT_CWD|npm_\w+)$/;
/** What agents set so that the commands they run ask nothing and page nothing. */
const UNATTENDED_VALUES = [
  "GIT_EDITOR=true",
  "GIT_PAGER=cat",
  "GH_PAGER=cat",
  "PAGER=cat",
  "NO_COLOR=1",
  "TERM=dumb",
  "COREPACK_ENABLE_AUTO_PIN=0",
  "NoDefaultCurrentDirectoryInExePath=1",
];

const PRINT_PANE = ["-P", "-F", "#{pane_id}"];

export interface Site extends Connection {
  home: string;
  warn(message: string): void;
}

/** A pane to make, and the commands that make it. */
interface PaneRequest {
  step: Step | undefined;
  batch: Batch;
}

/** Sets `paneId` on each step for which a pane was made, and fails those for which none could be. */
export async function buildPanes(additions: Addition[], before: readonly Pane[], site: Site): Promise<void> {
  if (additions.length === 0) return;
  prepareSocketFolder(site.socket);
  const errors = new Map<Step, string | undefined>();
  const make = async (requests: PaneRequest[]) => {
    const open = requests.filter(({ step }) => !step?.paneId);
    for (const [{ step }, { output, error }] of await runForEach(site, open, ({ batch }) => batch)) {
      if (!step) continue;
      step.paneId = /^%\d+$/m.exec(output)?.[0];
      errors.set(step, error);
    }
  };

  const windows = additions.filter(({ window }) => !window.live);
  const firstOfSession = (name: string) => windows.find(({ window }) => window.session === name);
  const firstWindows = windows.filter((one) => !sessionIdOf(one, before) && firstOfSession(one.window.session) === one);
  await make(firstWindows.map((first) => newSession(first, site)));
  const panes = firstWindows.length > 0 ? ((await readServer(site.socket, site))?.panes ?? []) : before;
  const moves = firstWindows.flatMap((first) => moveToOldNumber(first, panes));
  await runForEach(site, moves, (batch) => batch);
  // A window takes its old number, or if tmux refuses that, the next free one. A session's first window is tried
  // again here too: the user's tmux.conf may have just made a session of its name.
  const numbered = windows.filter(({ window }) => window.place);
  await make(numbered.flatMap((one) => newWindow(one, { panes, site, index: one.window.place?.window })));
  await make(windows.flatMap((one) => newWindow(one, { panes, site })));
  await make(additions.flatMap((addition) => splitsFor(addition, site)));

  for (const step of additions.flatMap(({ steps }) => steps).filter(({ paneId }) => !paneId)) {
    const reason = `no pane could be made for it: ${errors.get(step) ?? "its window or session is missing"}`;
    if (step.action === "start") fail(step, reason);
    else site.warn(`Slot ${step.row.slot}: ${reason}`);
  }
  const isInNewSession = ({ window }: Addition) => firstWindows.some((one) => one.window.session === window.session);
  const finishing = [
    ...additions.flatMap((addition) => arrange(addition, isInNewSession(addition))),
    ...firstWindows.flatMap((first) => mirrorsFor(first, panes)),
  ];
  for (const [, { error }] of await runForEach(site, finishing, (batch) => batch)) {
    if (error) site.warn(`Part of the layout on ${site.socket} was not restored: ${error}`);
  }
}

function moveToOldNumber({ window: { place }, steps }: Addition, panes: readonly Pane[]): Batch[] {
  const made = panes.find(({ id }) => id === steps[0]?.paneId);
  if (!made || !place || made.windowIndex === place.window) return [];
  return [[["move-window", "-s", made.windowId, "-t", `${made.sessionId}:${place.window}`]]];
}

function newWindow(addition: Addition, where: { panes: readonly Pane[]; site: Site; index?: number }): PaneRequest[] {
  const sessionId = sessionIdOf(addition, where.panes);
  const command = ["new-window", "-d", "-t", `${sessionId}:${where.index ?? ""}`];
  return sessionId ? [requestWindow(command, addition, where.site)] : [];
}

function newSession(addition: Addition, site: Site): PaneRequest {
  const layout = parseLayout(addition.window.place?.layout ?? "");
  const size = layout ? ["-x", String(layout.width), "-y", String(layout.height)] : [];
  return requestWindow(["new-session", "-d", "-s", unescapedName(addition.window.session), ...size], addition, site);
}

function requestWindow(command: string[], addition: Addition, { home }: Site): PaneRequest {
  const [step] = addition.steps;
  const name = windowName(addition);
  const naming = name ? ["-n", escapeFormat(name)] : [];
  return { step, batch: [[...command, "-c", escapeFormat(step?.directory ?? home), ...naming, ...PRINT_PANE]] };
}

function windowName({ window, steps }: Addition): string | undefined {
  return window.place?.auto_name ? undefined : steps[0]?.row.name;
}

/** Every tmux doubles the backslashes of a name given to `rename-window`. Only 3.7 and later do so for `-n` too. */
function isEscaped(name: string): boolean {
  return name.includes("\\\\") && !name.replace(/\\[\\$]/g, "").includes("\\");
}

/** Tiling after each split keeps room for the next. */
function splitsFor({ window, steps }: Addition, { home }: Site): PaneRequest[] {
  const anchor = window.live?.at(-1)?.id ?? steps[0]?.paneId;
  if (!anchor) return [];
  const pending = window.live ? steps : steps.slice(1);
  // Inserted after the anchor, so the last is made first.
  return pending.toReversed().map((step) => ({
    step,
    batch: [
      ["split-window", "-d", "-t", anchor, "-c", escapeFormat(step.directory ?? home), ...PRINT_PANE],
      ["select-layout", "-t", anchor, "tiled"],
    ],
  }));
}

function arrange({ window, steps }: Addition, isNewSession: boolean): Batch[] {
  const made = steps.filter(({ paneId }) => paneId);
  const anchor = made[0]?.paneId;
  if (!anchor) return [];
  const batches = made.map(markAsUnstarted);
  const name = window.live ? undefined : windowName({ window, steps });
  // tmux 3.7 takes an empty name only from `rename-window`.
  if (name !== undefined && (isEscaped(name) || (name === "" && window.place))) {
    batches.push([["rename-window", "-t", anchor, "--", unescapedName(name)]]);
  }
  if (window.steps.length > 1 && made.length + (window.live?.length ?? 0) === window.steps.length) {
    const active = window.steps.find(({ row }) => row.tmux?.active)?.paneId;
    if (window.layout) batches.push([["select-layout", "-t", anchor, window.layout]]);
    if (active && !window.live) batches.push([["select-pane", "-t", active]]);
    if (active && !window.live && window.place?.zoomed) batches.push([["resize-pane", "-Z", "-t", active]]);
  }
  if (isNewSession && window.place?.window_active) batches.push([["select-window", "-t", anchor]]);
  return batches;
}

function mirrorsFor(first: Addition, panes: readonly Pane[]): Batch[] {
  const sessionId = panes.find(({ id }) => id === first.steps[0]?.paneId)?.sessionId;
  const missing = (first.window.place?.mirrors ?? []).filter((name) => !panes.some(({ session }) => session === name));
  return sessionId ? missing.map((name) => [["new-session", "-d", "-s", unescapedName(name), "-t", sessionId]]) : [];
}

/** Names are looked up here because tmux would take one for a prefix or a pattern. */
function sessionIdOf({ window }: Addition, panes: readonly Pane[]): string | undefined {
  // A name that another program saved may have the dots and colons that tmux replaces.
  const isNamed = ({ session }: { session: string }) =>
    [window.session, window.session.replace(/[.:]/g, "_")].includes(session);
  return (panes.find(isNamed) ?? panes.find(({ alsoIn }) => alsoIn.some(isNamed)))?.sessionId;
}

/** tmux escapes backslashes and dollars when it stores a name, and would do so again. */
function unescapedName(name: string): string {
  return escapeFormat(name.replace(/\\([\\$])/g, "$1"));
}

/** The variables to remove before starting a tmux server, which would hand them to every pane for as long as it runs. */
export function unwantedVariables(environment: NodeJS.ProcessEnv): Record<string, undefined> {
  const names = Object.keys(environment);
  const isUnderAgent = names.some(isAgentVariable);
  const isUnwanted = (name: string) =>
    OF_THIS_RUN.test(name) ||
    isAgentVariable(name) ||
    (isUnderAgent && UNATTENDED_VALUES.includes(`${name}=${environment[name]}`));
  return Object.fromEntries(names.filter(isUnwanted).map((name) => [name, undefined]));
}
