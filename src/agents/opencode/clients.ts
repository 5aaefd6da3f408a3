// All clients share one database and keep no file of their own, so only the pane's title says which session one shows.

import { ifReadable } from "../../base/errors.ts";
import { asNumber, asObject } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import type { Program } from "../../os/processes/program.ts";
import { type Grammar, parseArguments, taking, words } from "../arguments.ts";
import type { Client, ClientKind, Holding, Launch, Role } from "../client.ts";
import { databasesIn, describeSessions, withRecords } from "./database.ts";
import { createdMsOf, isCutOff, type SessionInfo, type SessionRecords } from "./records.ts";
import { buildTimeline } from "./timeline.ts";

type Session = SessionInfo & { path: string };
type Finding = Pick<Holding, "match" | "note"> & { session: Session };
/** `free` lacks the sessions that stronger evidence has given to other clients. Both have the last written first. */
type Matcher = (client: Client, free: Session[], all: Session[]) => Finding | undefined;

/** Strongest first. Each is tried on every client before the next is. */
const MATCHERS: Matcher[] = [byUniqueTitle, byArguments, bySharedTitle, byRecentWork];
const ROLES: Record<string, Role> = { attach: "terminal", mini: "terminal", pr: "terminal", run: "headless" };
/** The servers are among these: nothing shows which of the sessions one is working on. */
const OTHER_SUBCOMMANDS = `acp agent api auth completion db debug export github import mcp models pair plug plugin
  providers reload serve service session stats uninstall update upgrade web`;
const GRAMMAR: Grammar = {
  oneValue: words(`--agent --attach --command --dir --format --hostname --log-level --mdns-domain -m --model -p
    --password --port --prompt --replay-limit -s --server --session --title -u --username --variant`),
  manyValues: words("--cors -f --file"),
  subcommands: taking(Number.POSITIVE_INFINITY, `${Object.keys(ROLES).join(" ")} ${OTHER_SUBCOMMANDS}`),
};
const SESSION_FLAGS = words("-s --session -c --continue --fork --prompt --dir");
/** The npm package's binary ends in `.exe` on every system, and Nix names it for being wrapped. */
const BINARY_NAME = /^\.?opencode2?(?:\.exe|-wrapped)?$/;
/** The pane's title on the start screen, and in a session that has no title yet. */
const NO_TITLE = "OpenCode";
/** A process's start is known only to about a second. */
const START_SLACK_MS = 1000;
const LAST_MESSAGES = 4;

export const opencodeClients: ClientKind = {
  recognise,
  identify,
  freshCommand: ["opencode"],
  // `--continue` would open the newest session, which is likely to be another pane's.
  fallbackCommand: ["opencode"],
  fallbackNote: "no session in the pane title",
  openingArguments: (prompt) => ["--prompt", prompt],
  dialog: /Connect a provider/,
  approval: /Allow once\s[\s\w]*\sReject/,
  ownVariables: /^OPENCODE(?:_PID)?$/,
};

export function recognise(program: Program): Launch | undefined {
  if (!BINARY_NAME.test(program.name)) return undefined;
  const { subcommand, operands, has, value, flagsBesides } = parseArguments(program, GRAMMAR);
  const role = subcommand ? (ROLES[subcommand] ?? "tool") : "terminal";
  // Where arguments were split at spaces, the words of a prompt would pass for the project.
  const project = subcommand || (program.splitAtSpaces && has("--prompt")) ? undefined : operands.join(" ");
  return {
    role: has("-h", "--help", "-v", "--version") ? "tool" : role,
    sessionId: has("--fork") ? undefined : /^ses_\w+$/.exec(value("-s", "--session") ?? "")?.[0],
    directory: value("--dir") || project || undefined,
    flags: flagsBesides(SESSION_FLAGS),
  };
}

function identify(dir: string, clients: Client[]): Holding[] {
  const named = clients.map(({ details }) => details.environment.OPENCODE_DB);
  const all = (ifReadable(() => databasesIn(dir, named)) ?? [])
    .flatMap((path) => (ifReadable(() => describeSessions(path)) ?? []).map((info) => ({ ...info, path })))
    .sort((a, b) => b.updatedMs - a.updatedMs);
  // Without a database that can be read, the arguments are all there is.
  if (all.length === 0)
    return clients.flatMap((client) => {
      const { sessionId } = client.launch;
      return sessionId ? { client, sessionId, match: "guess", note: "id in its arguments" } : [];
    });
  let free = all;
  const holdings = new Map<Client, Holding>();
  for (const matcher of MATCHERS) {
    for (const client of clients.filter((one) => !holdings.has(one))) {
      const finding = matcher(client, free, all);
      if (!finding) continue;
      const { session, ...evidence } = finding;
      const activity = ifReadable(() => withRecords(session, (records) => activityOf(records, client), LAST_MESSAGES));
      holdings.set(client, { client, sessionId: session.id, ...activity, ...evidence });
      free = free.filter((other) => other !== session);
    }
  }
  return [...holdings.values()];
}

function byUniqueTitle(client: Client, _free: Session[], all: Session[]): Finding | undefined {
  const [session, ...namesakes] = namedInTitle(client, all);
  return session && namesakes.length === 0 ? { session, match: "title", note: "title in the pane title" } : undefined;
}

/** Arguments cannot follow a /new, so a title that is not that session's overrules them. */
function byArguments(client: Client, free: Session[]): Finding | undefined {
  const session = free.find(({ id }) => id === client.launch.sessionId);
  return session && fitsTitle(client, session) ? { session, match: "guess", note: "id in its arguments" } : undefined;
}

function bySharedTitle(client: Client, free: Session[], all: Session[]): Finding | undefined {
  const named = namedInTitle(client, all).filter((one) => free.includes(one));
  const session = named.find((one) => isSince(client, one.createdMs)) ?? named[0];
  return session && { session, match: "guess", note: "several sessions have the title in the pane title" };
}

function byRecentWork(client: Client, free: Session[]): Finding | undefined {
  const isHeadless = client.launch.role === "headless";
  const candidates = free.filter(
    (one) => !one.parentId && one.directory === client.cwd && isSince(client, one.updatedMs) && fitsTitle(client, one),
  );
  // Version 2 does not mark a headless run.
  const session = candidates.find(({ headless, version }) => headless === isHeadless || version?.startsWith("2."));
  return session && { session, match: "guess", note: "last session written in its directory since it started" };
}

const isSince = (client: Client, timeMs: number) => timeMs >= client.process.startMs - START_SLACK_MS;

/** Those in the client's directory, if any are. */
function namedInTitle(client: Client, sessions: Session[]): Session[] {
  const named = shownTitle(client) ? sessions.filter((one) => fitsTitle(client, one)) : [];
  const here = named.filter(({ directory }) => directory === client.cwd);
  return here.length > 0 ? here : named;
}

/** True also if the pane's title says nothing. A title over 40 characters is shown cut. */
function fitsTitle(client: Client, { title }: Session): boolean {
  const shown = shownTitle(client);
  if (shown === undefined) return true;
  if (!title || !shown) return !title && !shown;
  const start = title.length > 40 && /^(.+?)\uFFFD?(?:…|\.\.\.)$/.exec(shown)?.[1];
  return start ? oneLine(title).startsWith(start.trimEnd()) : oneLine(title) === shown;
}

/** Empty if the client shows that it has no title. A headless run, or a client in the background, sets none. */
function shownTitle({ pane, launch, process }: Client): string | undefined {
  if (launch.role !== "terminal" || !process.foreground) return undefined;
  return pane?.title === NO_TITLE ? "" : /^OC \| (.+)/.exec(oneLine(pane?.title ?? ""))?.[1];
}

/** There is no activity while a call may be waiting for approval, which the client does not record. */
function activityOf(records: SessionRecords, client: Client): Pick<Holding, "activity" | "activitySinceMs"> {
  const { messages } = records;
  const [newest, last] = [messages.at(-1), messages.findLast(({ data }) => data?.role === "assistant")];
  const newestMs = createdMsOf(newest?.data) ?? 0;
  // A turn from before the client started was cut off, unless a server has gone on with it.
  const mayRun = isSince(client, newestMs) || (records.info.hasServer && !isCutOff(newestMs));
  if (!mayRun || records.info.undoneFrom || newest?.data?.role === "idle") return { activity: "idle" };
  if (asObject(last?.data?.time).completed && last === newest) {
    const hasEnded = buildTimeline(records).moments.at(-1)?.what.kind === "turn-end";
    return { activity: hasEnded || last?.data?.summary === true ? "idle" : "working" };
  }
  const running = (last ? records.partsOf(last.id) : []).flatMap(({ data }) =>
    data && asObject(data.state).status === "running" ? [data] : [],
  );
  const question = running.find(({ tool }) => tool === "question");
  // A call has metadata only once it has been allowed to start.
  const held = question ?? running.find(({ state }) => !asObject(state).metadata);
  const activitySinceMs = asNumber(asObject(asObject((held ?? running[0])?.state).time).start);
  return { activity: held ? question && "waiting" : "working", activitySinceMs };
}
