// Pairs one socket's rows with the panes that are there, and lists the panes that are missing.

import { groupBy } from "../../../src/base/group.ts";
import { parseLayout } from "../../../src/tmux/layout.ts";
import type { Pane } from "../../../src/tmux/panes.ts";
import type { PanePlace } from "../document.ts";
import type { Step } from "./step.ts";

/** The tmux session for the agents that had no pane. */
const RESTORED = "restored";

export interface SavedWindow {
  session: string;
  /** Absent for a row that has no place to go back to. */
  place?: PanePlace;
  /** It stands for one floating pane. */
  isFloating?: boolean;
  /** In the order of the layout's cells. */
  steps: Step[];
  /** The saved layout, if it has a cell for each of the steps. */
  layout?: string;
  /** The live window that stands for it. */
  live?: Pane[];
}

/** Panes to make: splits of `window.live` if that is set, else a new window. */
export interface Addition {
  window: SavedWindow;
  steps: Step[];
}

export interface Surroundings {
  panes: readonly Pane[];
  idle: ReadonlySet<string>;
  /** Where rows go that name no tmux session. */
  defaultSession: string;
}

/** Sets `pane` on the steps that have one already. */
export function placeSteps(steps: Step[], around: Surroundings): Addition[] {
  const saved = groupIntoWindows(steps, around.defaultSession);
  matchWindows(saved, around);
  const reserved = new Set<Pane>();
  for (const { steps: inWindow, live = [] } of saved) {
    for (const [position, step] of inWindow.entries()) {
      const positioned = live[position]?.cwd === step.directory ? live[position] : undefined;
      const pane = around.panes.find((candidate) => isMarkedFor(candidate, step)) ?? positioned;
      if (!pane || reserved.has(pane)) continue;
      reserved.add(pane);
      if (step.action === "skip" || around.idle.has(pane.id)) step.pane = pane;
    }
  }
  pairByDirectory(saved, around, reserved);
  return saved.flatMap((window) => additionsFor(window, around.defaultSession));
}

function groupIntoWindows(steps: Step[], defaultSession: string): SavedWindow[] {
  const windows = new Map<unknown, SavedWindow>();
  for (const step of steps) {
    const place = step.row.tmux;
    const key = place && place.server + place.window_id;
    const window = windows.get(key);
    const isFloating = place && parseLayout(place.layout)?.floatingIds.includes(place.pane_id);
    // A floating pane, or an agent that was suspended in another's pane, gets a window of its own.
    if (!place || isFloating || window?.steps.some(({ row }) => row.tmux?.pane_id === place.pane_id)) {
      const session = place?.session ?? (step.row.isOutside ? RESTORED : defaultSession);
      windows.set(step, { session, isFloating, steps: [step] });
    } else if (window) window.steps.push(step);
    else windows.set(key, { session: place.session, place, steps: [step] });
  }
  return [...windows.values()].map(withLayout);
}

/** Rows that were kept from an earlier moment carry the layout of that moment, so any of them may have the one that fits. */
function withLayout(window: SavedWindow): SavedWindow {
  for (const layout of new Set(window.steps.map(({ row }) => row.tmux?.layout ?? ""))) {
    const { paneIds: cells = [], tiled } = parseLayout(layout) ?? {};
    const steps = cells.flatMap((id) => window.steps.find(({ row }) => row.tmux?.pane_id === id) ?? []);
    if (new Set(steps).size === window.steps.length && cells.length === steps.length)
      return { ...window, steps, layout: tiled };
  }
  return window;
}

/** Sets `live` on each saved window: by an earlier restore's marks, then by position, then by having the same panes. */
function matchWindows(saved: SavedWindow[], { panes, idle }: Surroundings): void {
  const free = new Set(groupBy(panes, ({ windowId }) => windowId).values());
  const isInSession = ([pane]: Pane[], name: string) =>
    pane?.session === name || pane?.alsoIn.some(({ session }) => session === name);
  const allLive = [...free];
  const placed = saved.filter(({ place }) => place);

  const isMarked = ({ steps }: SavedWindow, live: Pane[]) =>
    live.some((pane) => steps.some((step) => isMarkedFor(pane, step)));
  const isInPosition = (window: SavedWindow, live: Pane[]) => {
    if (!isInSession(live, window.session)) return false;
    const savedSiblings = placed.filter(({ session }) => session === window.session);
    const liveSiblings = allLive.filter((other) => isInSession(other, window.session));
    // tmux-resurrect may renumber the windows, but keeps their order.
    const sameSpot =
      savedSiblings.length === liveSiblings.length
        ? savedSiblings.indexOf(window) === liveSiblings.indexOf(live)
        : live[0]?.windowIndex === window.place?.window;
    return sameSpot && live.some(({ cwd }) => window.steps.some(({ directory }) => directory === cwd));
  };
  const isTwin = ({ steps }: SavedWindow, live: Pane[]) =>
    live.length === steps.length &&
    live.every(({ id, cwd }, position) => idle.has(id) && cwd === steps[position]?.directory);
  const isNamesake = (window: SavedWindow, live: Pane[]) =>
    live[0]?.windowName === window.steps[0]?.row.name && !window.place?.auto_name && isTwin(window, live);
  const isSibling = (window: SavedWindow, live: Pane[]) => isInSession(live, window.session) && isTwin(window, live);
  const isWantedTwin = (window: SavedWindow, live: Pane[]) =>
    window.steps.some(({ action }) => action === "start") && isTwin(window, live);

  for (const fits of [isMarked, isInPosition, isNamesake, isSibling, isWantedTwin]) {
    for (const window of placed.filter(({ live }) => !live)) {
      window.live = [...free].find((live) => fits(window, live));
      if (window.live) free.delete(window.live);
    }
  }
}

/** Gives the rows that are left the idle panes in their directories, in order. A missing split window is made whole. */
function pairByDirectory(saved: SavedWindow[], { panes, idle }: Surroundings, reserved: Set<Pane>): void {
  const waiting = saved.flatMap((window) =>
    window.live || window.steps.length === 1
      ? window.steps.filter(({ pane, row }) => !pane && !row.isOutside).map((step) => ({ step, window }))
      : [],
  );
  for (const [position, { step, window }] of waiting.entries()) {
    const free = panes.filter((pane) => idle.has(pane.id) && !reserved.has(pane) && pane.cwd === step.directory);
    const isRival = (later: { step: Step }) => later.step.action === "start" && later.step.directory === step.directory;
    // A shell's row keeps the agents after it out of its window, as long as there are panes enough for them.
    const canSpare = (!window.place || window.live) && free.length > waiting.slice(position).filter(isRival).length;
    if (step.action === "skip" && !canSpare) continue;
    step.pane =
      free.find((pane) => window.live?.includes(pane)) ??
      free.find(({ session }) => session === window.session) ??
      free[0];
    if (step.pane) reserved.add(step.pane);
  }
}

function additionsFor(window: SavedWindow, defaultSession: string): Addition[] {
  const homeless = window.steps.filter(({ pane }) => !pane);
  const starting = homeless.filter(({ action }) => action === "start");
  if (!window.live) {
    const hadPane = window.place || window.isFloating;
    const isWanted = starting.length > 0 || (hadPane && homeless.some(({ keepsPane }) => keepsPane));
    return isWanted ? [{ window, steps: homeless }] : [];
  }
  const room = Math.max(0, window.steps.length - window.live.length);
  const others = homeless.filter(({ action, keepsPane }) => action === "skip" && keepsPane);
  const chosen = [...starting, ...others].slice(0, room);
  const splits = chosen.length > 0 ? [{ window, steps: homeless.filter((step) => chosen.includes(step)) }] : [];
  const session = window.live[0]?.session ?? defaultSession;
  return [...splits, ...starting.slice(room).map((step) => ({ window: { session, steps: [step] }, steps: [step] }))];
}

function isMarkedFor({ mark }: Pane, { key }: Step): boolean {
  return mark.startsWith(key);
}
