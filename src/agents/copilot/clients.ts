// A Copilot client leaves inuse.<pid>.lock in its session's folder. A resumed one does so only at its first prompt.

import path from "node:path";
import { asObject, type JsonObject } from "../../base/json.ts";
import { peekModifiedMs, peekNames, peekStats } from "../../os/files.ts";
import type { Program } from "../../os/processes/program.ts";
import type { ProcessTable } from "../../os/processes/table.ts";
import { asSessionId, type Grammar, parseArguments, words } from "../arguments.ts";
import type { Client, ClientKind, Holding, Launch } from "../client.ts";
import { peekObject, readTail } from "../peek.ts";
import { EVENTS_FILE, stateFolder } from "./files.ts";

const GRAMMAR: Grammar = {
  oneValue: words(`--add-dir --add-github-mcp-tool --add-github-mcp-toolset --additional-mcp-config --agent --attachment
    --auto-tier --bash-env -C --config-dir --connect --context --disable-mcp-server --dynamic-retrieval --effort
    --enable-mcp-server --extension-sdk-path -i --interactive --log-dir --log-level --max-ai-credits
    --max-autopilot-continues --mcp-github-auth --mode --model --mouse -n --name --output-format -p --prompt --plugin-dir
    -r --resume --reasoning-effort --session-id --share --stream --usage-output-file`),
  manyValues: words(
    "--allow-tool --allow-url --available-tools --deny-tool --deny-url --excluded-tools --secret-env-vars",
  ),
};
const PROMPT_FLAGS = words("-i --interactive -p --prompt");
const HEADLESS_FLAGS = words("-p --prompt -s --silent --output-format --acp --headless --server --stdio");
const SESSION_FLAGS = words("-r --resume --continue --session-id --connect -n --name -i --interactive -C");
const ASKING_TOOLS: unknown[] = ["ask_user", "exit_plan_mode"];
/** `ps` gives start times in whole seconds. */
const CLOCK_SLACK_MS = 2000;

export const copilotClients: ClientKind = {
  recognise,
  identify,
  freshCommand: ["copilot"],
  // This opens a list to choose from. `--continue` could open the session of another directory.
  fallbackCommand: ["copilot", "--resume"],
  fallbackNote: "no lock names its session",
  promptArguments: (prompt) => ["--interactive", prompt],
  dialog: /do you trust|confirm folder trust|enter to select/i,
  ownVariables: /^COPILOT_(?:CLI|AGENT_SESSION_ID|CLI_BINARY_VERSION|CLI_RESOLVED_DIST_DIR|LOADER_PID|RUN_APP)$/,
};

function recognise(program: Program): Launch | undefined {
  if (program.name !== "copilot" && !/\/@github\/copilot\/(?:npm-loader|index)\.js$/.test(program.script?.path ?? ""))
    return undefined;
  const { operands, has, value, flagsBesides } = parseArguments(program, GRAMMAR);
  // It takes no prompt as an operand, so one is a subcommand: its own, or one of AWS's program of the same name.
  const isTool = (operands.length > 0 && !has(...PROMPT_FLAGS)) || has("-h", "--help", "-v", "--version");
  return {
    role: isTool ? "tool" : has(...HEADLESS_FLAGS) ? "headless" : "terminal",
    sessionId: asSessionId(value("-r", "--resume", "--session-id")),
    flags: flagsBesides(SESSION_FLAGS),
  };
}

function identify(dir: string, clients: Client[], table: ProcessTable): Holding[] {
  const locks = readLocks(dir, Math.min(...clients.map(({ process }) => process.startMs)) - CLOCK_SLACK_MS);
  const open = peekObject(path.join(dir, "open-sessions-state.json"));
  const hold = (client: Client, sessionId: string, match: Holding["match"], note: string): Holding => {
    const file = path.join(stateFolder(dir), sessionId, EVENTS_FILE);
    const held = { client, sessionId, match, note, empty: !peekStats(file) };
    const askedMs = findOpenQuestion(file);
    if (askedMs >= client.process.startMs) return { ...held, activity: "waiting", activitySinceMs: askedMs };
    // A client that was killed leaves its entry as it was.
    const { working, refreshedAt } = asObject(open[sessionId]);
    const isCurrent = Date.parse(String(refreshedAt)) >= client.process.startMs;
    return { ...held, activity: isCurrent ? (working ? "working" : "idle") : undefined };
  };
  const locked = clients.flatMap((client) => {
    // After an update, the program that was started runs the newer one as its child.
    const pids = [client.process, ...table.children(client.process.pid)].map(({ pid }) => pid);
    // A lock outlives SIGKILL, and its pid may have been used again.
    const own = locks.filter(
      ({ pid, modifiedMs }) => pids.includes(pid) && modifiedMs >= client.process.startMs - CLOCK_SLACK_MS,
    );
    return own.map(({ id }, index) => ({ ...hold(client, id, "exact", "lock file"), background: index > 0 }));
  });
  const resumed = clients.flatMap((client) => {
    const { sessionId } = client.launch;
    const isSettled = locked.some((holding) => holding.client === client || holding.sessionId === sessionId);
    return sessionId && !isSettled ? hold(client, sessionId, "guess", "id in its arguments") : [];
  });
  return [...locked, ...resumed];
}

/** The newest first. Making a lock changes its folder's time, so older folders are not opened. */
function readLocks(dir: string, sinceMs: number): { id: string; pid: number; modifiedMs: number }[] {
  return peekNames(stateFolder(dir))
    .flatMap((id) => {
      const folder = path.join(stateFolder(dir), id);
      return (peekModifiedMs(folder) < sinceMs ? [] : peekNames(folder)).flatMap((name) => {
        const pid = /^inuse\.(\d+)\.lock$/.exec(name)?.[1];
        return pid ? { id, pid: Number(pid), modifiedMs: peekModifiedMs(path.join(folder, name)) } : [];
      });
    })
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
}

/** When it asked for an approval or an answer that it has not had, else NaN. */
function findOpenQuestion(file: string): number {
  const open = new Map<unknown, JsonObject>();
  for (const row of readTail(file)) {
    const { requestId, toolCallId, toolName, resolvedByHook } = asObject(row.data);
    if (row.type === "permission.requested" && !resolvedByHook) open.set(requestId, row);
    else if (row.type === "permission.completed") open.delete(requestId);
    else if (row.type === "tool.execution_start" && ASKING_TOOLS.includes(toolName)) open.set(toolCallId, row);
    else if (row.type === "tool.execution_complete") open.delete(toolCallId);
    else if (row.type === "abort" || (row.type === "user.message" && !row.agentId)) open.clear();
  }
  return Date.parse(String([...open.values()].at(-1)?.timestamp));
}
