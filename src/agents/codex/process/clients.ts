import { MINUTE_MS } from "../../../base/duration.ts";
import { Failure } from "../../../base/errors.ts";
import { describeTime } from "../../../base/time.ts";
import { ask } from "../../../os/exec.ts";
import { identifyProgram } from "../../../os/processes/program.ts";
import type { ProcessTable } from "../../../os/processes/table.ts";
import type { Channel, Client, ClientKind, Holding } from "../../client.ts";
import { readHolderLaunch, recognise } from "./launch.ts";
import { findLockHolders, folderOfThreadFile, Threads } from "./threads.ts";
import { showsName, showsProjectOf, titleAdvice, titleOf } from "./title.ts";
import { readTurn } from "./turn.ts";

type Finding = Pick<Holding, "sessionId" | "match" | "note" | "empty">;
type Matcher = (client: Client, threads: Threads) => Finding | undefined;

/** Strongest first. Each is tried on every client before the next is. */
const MATCHERS: Matcher[] = [byTitleId, byOpenFiles, byUniqueName, byArguments, bySharedName, byDaemon, byNewest];

/** `codex queue` adds an ordinary turn to a thread, also when its client runs without the daemon. */
const queue: Channel = {
  async send({ dir, sessionId, text, env, signal }) {
    const argv = ["codex", "queue", "--thread", sessionId, `--message=${text}`];
    const { ok, complaint } = await ask(argv, { cwd: dir, env, signal, timeoutMs: MINUTE_MS });
    if (!ok) throw new Failure(`\`codex queue\` failed: ${complaint}`);
  },
  // The command succeeds only once the message is in the queue. That stands still after an interrupted turn.
  locate: () => "queued",
};

export const codexClients: ClientKind = {
  recognise,
  registered: (dir, table) =>
    [...findLockHolders(dir, table).values()].flatMap((pid) => {
      const process = table.get(pid);
      if (!process) return [];
      const program = identifyProgram(process);
      // Under an unknown name and away from any keyboard, it is some other program's engine.
      const isEmbedded = !recognise(program) && !process.foreground;
      const launch = readHolderLaunch(program);
      return { process, launch: isEmbedded && launch.role === "terminal" ? { ...launch, role: "headless" } : launch };
    }),
  recogniseWriter(file, program) {
    const dir = folderOfThreadFile(file);
    return dir ? { dir, launch: readHolderLaunch(program) } : undefined;
  },
  sandboxProgram: "codex-linux-sandbox",
  identify,
  newestSession(dir, cwd) {
    const threads = new Threads(dir);
    return [...threads.rollouts.keys()].find((id) => threads.isConversationIn(id, cwd));
  },
  freshCommand: ["codex"],
  fallbackCommand: ["codex", "resume", "--last"],
  fallbackNote: "no matching rollout for cwd",
  promptArguments: (prompt) => ["--", prompt],
  channel: queue,
  dialog: /\benter (?:to )?(?:continue|confirm)\b|do you trust|sign in with chatgpt/i,
  ownVariables: /^CODEX_(?:CI|VERSION|(?:THREAD|SESSION|TOOL_CALL)_ID|(?:MANAGED|SANDBOX|APPLY_PATCH)\w*)$/,
  advice: titleAdvice,
};

function identify(dir: string, clients: Client[], table: ProcessTable): Holding[] {
  const threads = new Threads(dir);
  const locks = [...findLockHolders(dir, table)];
  for (const client of clients) {
    const locked = locks.filter(([, pid]) => pid === client.process.pid).map(([file]) => file);
    threads.addHolder(client, [...client.details.openFiles, ...locked]);
  }

  const shown = new Map<Client, Holding>();
  for (const matcher of MATCHERS) {
    for (const client of clients) {
      const { role } = client.launch;
      if (shown.has(client) || role === "daemon" || (role === "headless" && matcher !== byOpenFiles)) continue;
      const finding = matcher(client, threads);
      if (!finding) continue;
      shown.set(client, { client, ...finding, ...readActivity(client, finding, threads) });
      threads.taken.add(finding.sessionId);
      client.cwd = movedTo(client, finding.sessionId, threads) ?? client.cwd;
    }
  }
  const known = new Set([...shown.values()].filter(({ match }) => match !== "guess").map(({ sessionId }) => sessionId));
  const others = threads.held.flatMap(({ id, client }): Holding | [] =>
    known.has(id) ? [] : { client, sessionId: id, match: "exact", note: "open files", background: true },
  );
  return [...shown.values(), ...others];
}

function readActivity(client: Client, { sessionId, match }: Finding, threads: Threads): Partial<Holding> {
  const { activity } = titleOf(client);
  if (activity === "working") return { activity };
  const turn = readTurn(threads.fileOf(sessionId), client.process.startMs);
  // A guessed thread's rollout may be another pane's.
  if (match !== "guess" && (activity || turn.isWaiting)) return { activity: "waiting", activitySinceMs: turn.askedMs };
  return { activity, isBetweenTurns: () => turn.isOver };
}

function byTitleId(client: Client, threads: Threads): Finding | undefined {
  const { idStart } = titleOf(client);
  if (!idStart) return undefined;
  const fits = (id: string) => id.startsWith(idStart);
  const sessionId = threads.held.map(({ id }) => id).find(fits) ?? [...threads.rollouts.keys()].find(fits);
  if (!sessionId) return undefined;
  return { sessionId, match: "exact", note: "id in the pane title", empty: !threads.origin(sessionId) };
}

/** A client also holds its workers, and for a minute after /clear the thread before. */
function byOpenFiles(client: Client, threads: Threads): Finding | undefined {
  const own = threads.held.filter(({ id, client: holder }) => holder === client && !threads.origin(id)?.worker);
  const named = own.length > 1 ? namedInTitle(client, threads) : [];
  const sessionId = (own.find(({ id }) => named.includes(id)) ?? own[0])?.id;
  if (!sessionId) return undefined;
  return { sessionId, match: "exact", note: "open files", empty: !threads.origin(sessionId) };
}

function byUniqueName(client: Client, threads: Threads): Finding | undefined {
  const [sessionId, ...namesakes] = candidatesByName(client, threads);
  if (!sessionId || namesakes.length > 0) return undefined;
  return { sessionId, match: "title", note: "name in the pane title" };
}

/** Arguments cannot follow a /clear, so a title that names another thread overrules them. */
function byArguments(client: Client, threads: Threads): Finding | undefined {
  const { sessionId } = client.launch;
  if (!sessionId || threads.taken.has(sessionId)) return undefined;
  const named = namedInTitle(client, threads);
  if (named.length > 0 && !named.includes(sessionId)) return undefined;
  return { sessionId, match: "guess", note: "id in its arguments" };
}

function bySharedName(client: Client, threads: Threads): Finding | undefined {
  const [sessionId] = candidatesByName(client, threads);
  return sessionId ? { sessionId, match: "guess", note: "several threads have the name in the pane title" } : undefined;
}

function byDaemon(client: Client, threads: Threads): Finding | undefined {
  const free = threads.held.map(({ id }) => id).filter((id) => !threads.taken.has(id));
  const here = free.filter((id) => threads.isConversationIn(id, client.cwd));
  // A title that is just the project belongs to a thread with no name yet.
  const { text } = titleOf(client);
  const isUnnamed = text !== "" && client.cwd?.split("/").includes(text);
  const unnamed = isUnnamed && (here.find((id) => !threads.names.has(id)) ?? free.find((id) => !threads.origin(id)));
  const sessionId = unnamed || here[0];
  if (!sessionId) return undefined;
  return { sessionId, match: "guess", note: "newest thread that the daemon holds", empty: !threads.origin(sessionId) };
}

function byNewest(client: Client, threads: Threads): Finding | undefined {
  for (const [sessionId, { modifiedMs }] of threads.rollouts) {
    if (threads.taken.has(sessionId) || !threads.isConversationIn(sessionId, client.cwd)) continue;
    return { sessionId, match: "guess", note: `rollout mtime ${describeTime(modifiedMs)}` };
  }
  return undefined;
}

/** The free threads that the title could mean, likeliest first: those that are held, and in its directory, if any are. */
function candidatesByName(client: Client, threads: Threads): string[] {
  const named = new Set(namedInTitle(client, threads).filter((id) => !threads.taken.has(id)));
  if (named.size === 0) return [];
  const held = threads.held.map(({ id }) => id).filter((id) => named.has(id));
  const likely = held.length > 0 ? held : [...threads.rollouts.keys()].filter((id) => named.has(id));
  const conversations = likely.filter((id) => !threads.origin(id)?.worker);
  const here = conversations.filter((id) => threads.origin(id)?.cwd === client.cwd);
  return here.length > 0 ? here : conversations;
}

function namedInTitle(client: Client, threads: Threads): string[] {
  const { text: title } = titleOf(client);
  if (!title.includes(" | ")) return [];
  const named = [...threads.names].filter(([, name]) => showsName(title, name)).map(([id]) => id);
  // The threads that a /cd left behind keep their name, and the directory that the process is still in.
  const moved = named.filter((id) => showsProjectOf(title, movedTo(client, id, threads) ?? ""));
  const left = new Set(moved.flatMap((id) => threads.ancestorsOf(id)));
  return named.filter((id) => !left.has(id));
}

/** `/cd` forks the thread into the new directory. Gives that directory, if this client can have made the thread so. */
function movedTo(client: Client, id: string, threads: Threads): string | undefined {
  const { cwd, forkedFrom, worker, startedMs = 0 } = threads.origin(id) ?? {};
  const isOwnFork = forkedFrom && !worker && startedMs >= client.process.startMs;
  return isOwnFork && cwd !== threads.origin(forkedFrom)?.cwd ? cwd : undefined;
}
