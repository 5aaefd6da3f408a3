// The `report` command.
import { describeTime, localDate, type Period, parseTime, wasActive } from "../../../base/time.ts";
import { createExcluder } from "../../../catalog/exclude.ts";
import { createFilter, type FilterFlags, hasFilter } from "../../../catalog/filter.ts";
import { KnownSessions } from "../../../catalog/known.ts";
import { rankRows, readSessions, rowOf, toJson } from "../../../catalog/rows.ts";
import type { WorkContext } from "../../../context.ts";
import { findCutOff } from "../../../live/outside.ts";
import { findHolders } from "../../../live/status.ts";
import { printJson, printStyled } from "../../terminal.ts";
import { finish } from "../rows.ts";
import { type Item, type Layout, MARKDOWN, TERMINAL } from "./layout.ts";
import { runsToLookAt, stoppedAgents } from "./needs-you.ts";
import { isWorker, measureStints, orphansOf, type Stint, sumUp } from "./stints.ts";
import { tellProjects } from "./story.ts";
import { describeTokens, describeWork, explainCost, type Key, renderTable, totalsBy, totalsOf } from "./totals.ts";

const MAX_NEEDS = 12;

export async function report(context: WorkContext, flags: FilterFlags & { by?: Key }): Promise<void> {
  const { settings, redact } = context;
  const { by } = flags;
  const isToday = flags.since === undefined && flags.until === undefined;
  const { since, until } = isToday ? { since: parseTime("today", "start"), until: parseTime("today", "end") } : flags;
  const period = { sinceMs: since, untilMs: until };
  const timeless = { ...flags, since: undefined, until: undefined };
  const known = new KnownSessions(context);
  const [isInPeriod, matches] = [createFilter({ since, until }, known), createFilter(timeless, known)];
  const holders = by ? new Map() : await findHolders(settings.sources);
  const cutOff = findCutOff(settings.llmDir);
  // An agent that stopped before the period needs you all the same, unless the period is over.
  const isCurrent = wasActive([[Date.now(), Date.now()]], period);
  const mayNeedYou = (id: string) => isCurrent && (holders.has(id) || cutOff.has(id));
  // A report is made to be put in a note or passed on.
  const isExcluded = createExcluder(settings.exclude);
  const spoken = readSessions(known, known.ids(), context);
  const sessions = [...spoken, ...orphansOf(spoken, known)]
    .filter((session) => (isInPeriod(session) || mayNeedYou(session.id)) && matches(session))
    .filter((session) => settings.exclude.length === 0 || !isExcluded(known.directoriesOf(session)));
  const stints = measureStints(sessions.filter(isInPeriod), period, known, context);
  const told = stints.filter(({ session }) => !isWorker(session));

  if (flags.json && by) {
    const rows = totalsBy(by, stints);
    printJson(
      rows.map(({ names, ...totals }) => ({ ...(names[1] && { project: names[0] }), [by]: names.at(-1), ...totals })),
    );
  } else if (flags.json) {
    const jsonOf = ({ session }: Stint) => toJson(rowOf(session, holders, cutOff), known);
    printJson(told.map((stint) => ({ ...jsonOf(stint), ...sumUp(stint.shares) })));
  } else {
    const layout = process.stdout.isTTY ? TERMINAL : MARKDOWN;
    const teller = { known, layout };
    // A stop after the period's end is not part of it, and a run belongs to no project, branch or agent.
    const settled = sessions.filter(({ updatedMs = 0 }) => updatedMs <= (until ?? updatedMs));
    const agents = by ? [] : stoppedAgents(rankRows(settled, holders, redact, cutOff), context, layout);
    const runs = by || hasFilter(timeless) ? [] : runsToLookAt(period, sessions, context, teller);
    const body = by ? [renderTable(by, stints, layout)] : tellProjects(told, dayOf(period) !== undefined, teller);
    printStyled(render({ period, stints, needs: [...runs, ...agents], body }, layout));
  }
  finish(known, context);
}

function render(parts: { period: Period; stints: Stint[]; needs: Item[]; body: string[] }, layout: Layout): string {
  const { period, stints, needs, body } = parts;
  const { heading, paragraph, list } = layout;
  const totals = totalsOf(stints);
  const more = needs.length > MAX_NEEDS ? [{ text: `And ${needs.length - MAX_NEEDS} more.` }] : [];
  return [
    heading(1, `Sessions ${describePeriod(period)}`),
    paragraph(stints.length > 0 ? `${describeWork(stints, totals)}. ${describeTokens(totals)}` : "None."),
    ...(needs.length > 0 ? [heading(2, "Needs you"), list([...needs.slice(0, MAX_NEEDS), ...more])] : []),
    ...(stints.length > 0 ? [...body, paragraph(explainCost(stints, totals, layout))] : []),
  ].join("\n\n");
}

/** Its date, if the period lies within one day. */
function dayOf({ sinceMs, untilMs = Date.now() }: Period): string | undefined {
  return sinceMs !== undefined && localDate(sinceMs) === localDate(untilMs) ? localDate(sinceMs) : undefined;
}

function describePeriod(period: Period): string {
  const [from, to] = [period.sinceMs, period.untilMs].map((ms) =>
    ms === undefined ? "" : describeTime(ms).replace(/ (?:00:00|23:59)$/, ""),
  );
  if (from === dayOf(period) && (to === from || !to)) return `on ${from}`;
  return from && to ? `from ${from} to ${to}` : from ? `since ${from}` : `up to ${to}`;
}
