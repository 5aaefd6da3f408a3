// No open file, pid file or variable names a Gemini client's session, so every link is a guess. It rests on the
// session file that a client makes as it starts, and on the project's log of what was typed into each client.

import path from "node:path";
import { ifReadable } from "../../base/errors.ts";
import { groupBy } from "../../base/group.ts";
import { asArray, asObject, asString, parseJson } from "../../base/json.ts";
import { peekText } from "../../os/files.ts";
import type { Program } from "../../os/processes/program.ts";
import { readRows } from "../../sessions/rows.ts";
import { asSessionId, type Grammar, parseArguments, taking, words } from "../arguments.ts";
import type { Activity, Client, ClientKind, Holding, Launch } from "../client.ts";
import { type Chat, chatAt, chatFiles, isDocument, projectFolders, rootOfProject, sandboxStoreOf } from "./files.ts";

const GRAMMAR: Grammar = {
  oneValue: words(`--approval-mode --delete-session -i --prompt-interactive -m --model -o --output-format -p --prompt
    -r --resume --session-file --session-id -w --worktree`),
  manyValues: words(`--admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories
    --policy`),
  subcommands: taking(
    "add config disable enable install link list logs migrate new remove setup start status stop uninstall update validate",
    "extension extensions gemma hook hooks mcp models skill skills",
  ),
};
const TOOL_FLAGS = words("-h --help -v --version -l --list-extensions --list-models --list-sessions --delete-session");
const HEADLESS_FLAGS = words("-p --prompt -o --output-format --acp --experimental-acp");
const SESSION_FLAGS = words("-r --resume --session-file --session-id -i --prompt-interactive -w --worktree");
const ACTIVITIES = new Map<string, Activity>([
  ["◇", "idle"],
  ["✋", "waiting"],
  ["✦", "working"],
  ["⏲", "working"],
]);
/** `ps` gives start times in whole seconds. */
const CLOCK_SLACK_MS = 1000;

export const geminiClients: ClientKind = {
  recognise,
  identify: (dir, clients) =>
    [...groupBy(clients, ({ cwd }) => cwd ?? "")].flatMap(([cwd, sharing]) => identifyIn(dir, cwd, sharing)),
  newestSession: (dir, cwd) =>
    chatsIn(dir, projectsOf([dir], cwd))
      .sort((a, b) => b.startedMs - a.startedMs)
      .find(hasConversation)?.id,
  freshCommand: ["gemini"],
  fallbackCommand: ["gemini", "--resume", "latest"],
  fallbackNote: "no matching session for cwd",
  promptArguments: (prompt) => ["--prompt-interactive", prompt],
  dialog: /do you trust|how would you like to authenticate|use enter to select|enter gemini api key/i,
  ownVariables: /^GEMINI_CLI(?:_NO_RELAUNCH)?$/,
};

function recognise(program: Program): Launch | undefined {
  const isGemini =
    program.name === "gemini" ||
    /\/@google\/gemini-cli\/(?:bundle\/gemini|dist\/index)\.js$/.test(program.script?.path ?? "");
  if (!isGemini) return undefined;
  const { subcommand, has, value, flagsBesides } = parseArguments(program, GRAMMAR);
  return {
    role: subcommand || has(...TOOL_FLAGS) ? "tool" : has(...HEADLESS_FLAGS) ? "headless" : "terminal",
    sessionId: asSessionId(value("-r", "--resume", "--session-id")),
    flags: flagsBesides(SESSION_FLAGS),
  };
}

/** `clients` share a directory, and the youngest is first. */
function identifyIn(dir: string, cwd: string, clients: Client[]): Holding[] {
  const projects = projectsOf([dir, sandboxStoreOf(dir)], cwd);
  const chats = chatsIn(dir, projects);
  const found = new Map<Client, { chat: Chat; note: string }>();
  const taken = new Set<string>();
  const free = () => chats.filter(({ id }) => !taken.has(id));
  const begunAfter = (ms: number) => free().filter(({ startedMs }) => startedMs >= ms);
  const firstAfter = (ms: number) => begunAfter(ms).sort((a, b) => a.startedMs - b.startedMs)[0];
  const lastWrittenAfter = (ms: number) => free().find((chat) => chat.modifiedMs >= ms && hasConversation(chat));
  const unmatched = () => clients.filter((client) => !found.has(client));
  const match = (note: string, among: Client[], find: (client: Client) => Chat | undefined) => {
    for (const client of among) {
      const chat = find(client);
      if (!chat) continue;
      found.set(client, { chat, note });
      taken.add(chat.id);
    }
  };

  match("id in its arguments", clients, ({ launch }) => free().find(({ id }) => id === launch.sessionId));
  const fresh = unmatched().filter((client) => !isResuming(client));
  match("began when the client did", fresh, ({ process }) => firstAfter(process.startMs));
  match("last written since the client began", unmatched(), ({ process }) =>
    lastWrittenAfter(process.startMs - CLOCK_SLACK_MS),
  );
  const switches = projects.flatMap(readSwitches);
  match("followed a /clear or /resume", clients, (client) => {
    const last = switches.findLast(
      ({ id, timeMs }) => id === found.get(client)?.chat.id && timeMs >= client.process.startMs,
    );
    return last && (last.isNew ? firstAfter(last.timeMs) : lastWrittenAfter(last.timeMs));
  });
  return [...found].map(([client, { chat, note }]) => {
    const activity = ACTIVITIES.get(client.pane?.title?.charAt(0) ?? "");
    const activitySinceMs = activity === "waiting" ? chat.modifiedMs : undefined;
    const empty = !hasConversation(chat);
    return { client, sessionId: chat.id, dir: chat.dir, match: "guess", note, activity, activitySinceMs, empty };
  });
}

const isResuming = ({ process }: Client) => process.argv.some((word) => /^(?:-r$|--resume(?:=|$))/.test(word));

function projectsOf(dirs: string[], cwd: string): string[] {
  return dirs.flatMap(
    (dir) => ifReadable(() => projectFolders(dir))?.find((project) => rootOfProject(project) === cwd) ?? [],
  );
}

/** The last written first. */
function chatsIn(dir: string, projects: string[]): Chat[] {
  const files = projects.flatMap((project) => ifReadable(() => chatFiles(project)) ?? []);
  return files.flatMap((file) => ifReadable(() => chatAt(file, dir)) ?? []).sort((a, b) => b.modifiedMs - a.modifiedMs);
}

/** Gemini makes a log before the first prompt, and will not resume it until there is one. */
function hasConversation(chat: Chat): boolean {
  const isSaid = ({ type, content }: Record<string, unknown>) =>
    type === "user" && !JSON.stringify(content ?? "").includes("<session_context>");
  const search = () => {
    for (const row of readRows(chat.path)) if (isSaid(row)) return true;
    return false;
  };
  return isDocument(chat) || ifReadable(search) !== false;
}

/** The log files all that is typed into a client under the session that it began with, also after a /clear. */
function readSwitches(project: string): { id: unknown; timeMs: number; isNew: boolean }[] {
  // It is rewritten in place at each prompt, so it may be torn.
  const entries = asArray(parseJson(peekText(path.join(project, "logs.json")))).map(asObject);
  return entries.flatMap(({ sessionId, timestamp, message }) => {
    const command = /^\/(?:(clear|new)\b|resume\s*$)/.exec(asString(message) ?? "");
    return command ? { id: sessionId, timeMs: Date.parse(String(timestamp)), isNew: command[1] !== undefined } : [];
  });
}
