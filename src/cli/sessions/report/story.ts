// What was done in each project: session by session for a day, and branch by branch for longer.
import { ifReadable } from "../../../base/errors.ts";
import { groupBy, sumOf } from "../../../base/group.ts";
import { clipAtWord, listSome, oneLine, plural, shortId } from "../../../base/text.ts";
import { localTime } from "../../../base/time.ts";
import type { Day } from "../../../catalog/days.ts";
import type { KnownSessions } from "../../../catalog/known.ts";
import { briefIn, currentBriefSource } from "../../../notes/page/header.ts";
import { RECORD_PROPERTY } from "../../../notes/page/page.ts";
import { decodeRecord } from "../../../notes/page/record.ts";
import { peekText } from "../../../os/files.ts";
import type { Commit } from "../../../summary/changes.ts";
import { RESULT_LABEL, STOPS } from "../../../summary/digest-bullets.ts";
import { frontmatterOf, plainProperty } from "../../../vault/frontmatter.ts";
import type { NoteFile } from "../../../vault/note-store.ts";
import type { Item, Layout } from "./layout.ts";
import { type Stint, sumUp } from "./stints.ts";
import { branchOf, describeCost, describeMinutes, describeWork, projectOf, totalsOf } from "./totals.ts";

/** With these, a project takes about one screen. */
const MAX_BRANCHES = 8;
const MAX_SUBJECTS = 32;
const MAX_SUBJECTS_OF_SESSION = 10;
const MAX_PULL_REQUESTS = 3;
const MAX_BRIEF_CHARS = 400;
const MAX_TITLE_CHARS = 80;
/** These kinds of commit are the first to be left out. */
const UPKEEP = /^(?:chore|ci|docs?|lint|style|tests?|wip|fixup)\b/i;

export interface Teller {
  known: KnownSessions;
  layout: Layout;
}

/** The busiest first. */
export function tellProjects(stints: Stint[], isOneDay: boolean, teller: Teller): string[] {
  const { heading, paragraph, list, plain } = teller.layout;
  const tell = isOneDay ? tellSessions : tellBranches;
  return [...groupBy(stints, projectOf)]
    .map(([name, own]) => ({ name, own, totals: totalsOf(own) }))
    .sort((a, b) => b.totals.minutes - a.totals.minutes)
    .flatMap(({ name, own, totals }) => [
      heading(2, plain(name)),
      ...(own.length < stints.length ? [paragraph(`${describeWork(own, totals)}.`)] : []),
      list(tell(own, teller)),
    ]);
}

function tellSessions(stints: Stint[], teller: Teller): Item[] {
  const { plain, strong } = teller.layout;
  return stints.map((stint) => {
    const { session, fromMs, toMs, shares, days } = stint;
    const totals = sumUp(shares);
    const about = [`${session.agent ?? ""} ${shortId(session.id)}`.trim(), describeMinutes(totals.minutes)].join(", ");
    const commits = shares.flatMap(({ commit }) => commit ?? []);
    return {
      label: [fromMs, toMs].map((ms) => localTime(ms).slice(0, 5)).join("–"),
      text: `${strong(plain(session.title ?? ""))} (${plain(about)}, ${describeCost(totals)})`,
      details: [
        outcomeOf(stint, teller),
        describeCommits(commits, { count: totals.commits, limit: MAX_SUBJECTS_OF_SESSION }, teller),
        describePullRequests([stint], teller),
        describeOpen(days.at(-1), teller),
      ].filter(Boolean),
    };
  });
}

function tellBranches(stints: Stint[], teller: Teller): Item[] {
  const { plain, strong } = teller.layout;
  const pieces = stints.flatMap((stint) => stint.shares.map((share) => ({ stint, share })));
  const branches = [...groupBy(pieces, ({ stint, share }) => branchOf(stint, share))]
    .map(([name, own]) => ({ name, own, ...sumUp(own.map(({ share }) => share)) }))
    .sort((a, b) => b.commits - a.commits || b.minutes - a.minutes);
  const shown = branches.slice(0, branches.length > MAX_BRANCHES + 1 ? MAX_BRANCHES : undefined);
  const limit = Math.floor(MAX_SUBJECTS / Math.max(2, shown.filter(({ commits }) => commits > 0).length));
  const items: Item[] = shown.map(({ name, own, commits: count }) => {
    const members = [...new Set(own.map(({ stint }) => stint))];
    // A session that went on to another branch is told there.
    const stayers = members.filter((stint) => branchOf(stint) === name).sort((a, b) => a.toMs - b.toMs);
    const commits = own.flatMap(({ share }) => share.commit ?? []).sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0));
    const last = stayers.at(-1);
    return {
      text: `${strong(plain(name))}: ${describeTitles(members, teller)}`,
      details: [
        describeCommits(commits, { count, limit }, teller),
        describePullRequests(stayers, teller),
        last && commits.length === 0 ? outcomeOf(last, teller) : "",
        // Over days, it is no news that somebody left a turn unfinished.
        describeOpen({ ...last?.days.at(-1), stop: undefined }, teller),
      ].filter(Boolean),
    };
  });
  const rest = branches.slice(shown.length);
  const names = rest.map(({ name, own }) => {
    const subject = own.find(({ share }) => share.commit?.subject)?.share.commit?.subject;
    return subject ? `“${plain(subject)}” on ${plain(name)}` : plain(name);
  });
  return rest.length > 0
    ? [...items, { text: `Also: ${listSome(names.slice(0, MAX_BRANCHES), names.length)}.` }]
    : items;
}

/** The longest session stands for them all, with the id that `open` and `resume` take. */
function describeTitles(stints: Stint[], { layout }: Teller): string {
  const minutesOf = ({ shares }: Stint) => Math.round(sumOf(shares, ({ minutes = 0 }) => minutes));
  const { session } = stints.reduce((longest, stint) => (minutesOf(stint) > minutesOf(longest) ? stint : longest));
  const others = stints.length > 1 ? ` and ${plural(stints.length - 1, "more session")}` : "";
  return `${layout.plain(clipAtWord(session.title ?? "", MAX_TITLE_CHARS))} (${shortId(session.id)}${others})`;
}

/** A note alone gives a `count` with no subjects. */
function describeCommits(commits: Commit[], { count, limit }: { count: number; limit: number }, teller: Teller) {
  const subjects = [...new Set(commits.flatMap(({ subject }) => subject || []))];
  const chosen = subjects.toSorted((a, b) => Number(UPKEEP.test(a)) - Number(UPKEEP.test(b))).slice(0, limit);
  const quoted = subjects.filter((one) => chosen.includes(one)).map((one) => `“${teller.layout.plain(one)}”`);
  if (count === 0) return "";
  return `${plural(count, "commit")}${quoted.length > 0 ? `: ${listSome(quoted, count)}` : ""}.`;
}

function describePullRequests(stints: Stint[], { layout }: Teller): string {
  const opened = stints
    .flatMap(({ days }) => days.flatMap(({ pullRequest }) => pullRequest ?? []))
    .map(({ number, title }) => `${number ? `PR #${number}` : "a PR"}${title && ` “${layout.plain(title)}”`}`);
  return opened.length > 0 ? `Opened ${listSome(opened.slice(0, MAX_PULL_REQUESTS), opened.length)}.` : "";
}

function describeOpen(day: Partial<Day> | undefined, { layout: { plain, prose } }: Teller): string {
  const items = [
    ...(day?.open ?? []).map((item) => prose(`“${item}”`)),
    ...(day?.failingChecks ?? []).map((name) => `the last ${plain(name)} run failed`),
    ...(day?.stop ? [STOPS[day.stop]] : []),
  ];
  return items.length > 0 ? `Open: ${items.join("; ").replace(/[^”]$/, "$&.")}` : "";
}

/** A brief that somebody wrote says more than a digest can. Its `brief` property learns of an edit only at the next save. */
function outcomeOf({ session, days }: Stint, { known, layout }: Teller): string {
  const said = days.findLast(({ outcome }) => outcome)?.outcome;
  const path = known.notes.pathOf(session.id);
  const text = path ? peekText(path) : "";
  const isDigest = !path || ifReadable(() => briefSourceOf({ path, text })) === "digest";
  const bullets = isDigest && session.transcript && !session.isBehindNote ? [] : briefIn(text).split(/^[-*+] +/m);
  const lines = bullets.flatMap((bullet) => oneLine(known.redact(bullet)) || []);
  const result = lines.find((line) => line.startsWith(RESULT_LABEL))?.slice(RESULT_LABEL.length);
  // The digests of earlier releases have no labels, and open with the request.
  const noted = isDigest ? (result ?? lines.at(1)) : lines[0];
  return layout.prose(noted ? clipAtWord(noted, MAX_BRIEF_CHARS) : said ? `“${said}”` : "");
}

/** Parsing each note's YAML would be a tenth of a long report's time. */
function briefSourceOf(file: NoteFile) {
  const property = (key: string) => plainProperty(frontmatterOf(file.text) ?? "", key) ?? "";
  const record = decodeRecord(property(RECORD_PROPERTY), file.path);
  return currentBriefSource({ file, record, properties: { brief: property("brief") } });
}
