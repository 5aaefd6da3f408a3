import { groupBy } from "../../base/group.ts";
import { oneLine, plural } from "../../base/text.ts";
import { isoTime } from "../../base/time.ts";
import type { Subject } from "../../live/status.ts";
import type { Redact } from "../../redact/redactor.ts";
import { type Cell, Newest, type Query, type Row } from "../query.ts";
import type { Ending } from "../scan.ts";
import { type ToolRun, trackToolRuns } from "../tool-runs.ts";
import { edgesOf } from "./graph.ts";
import { lifecycleRow } from "./tools.ts";
import { readTurns, type TurnOptions } from "./turns.ts";

type SessionDetail = ReturnType<typeof readDetail>;

/** Everything about one session, oldest first. The limit applies to its turns and to its tools. */
export function readDetail(subject: Subject, query: Query, { includeTools }: TurnOptions) {
  const runs = new Newest<ToolRun>(query.limit, ({ index }) => index);
  const toolTracker = trackToolRuns(subject, (run) => runs.add(run));
  const { turns, ending } = readTurns(subject, query, { includeTools }, [toolTracker]);
  const edges = edgesOf(subject, ending);
  const { skippedLines } = ending.facts;
  const session: Row = { ...sessionRow(subject, ending), spawned_worker_count: edges.length };
  return {
    session,
    turns: turns.map(({ row }) => row),
    tools: runs.oldestFirst().map(lifecycleRow),
    graph_edges: edges.map(({ row }) => row),
    warnings: skippedLines > 0 ? [`${plural(skippedLines, "line")} could not be read`] : [],
  };
}

function sessionRow({ ref, holders }: Subject, { facts, status }: Ending): Row {
  const holder = holders.get(ref.id);
  return {
    session_id: ref.id,
    agent: ref.agent,
    path: ref.path,
    thread_name: facts.title ?? ref.title,
    state: status.state,
    activity: status.activity,
    status_reason: status.reason,
    is_ongoing: status.state === "running",
    pid: holder?.pid,
    pane: holder?.pane?.id,
    date_group: isoTime(facts.startedMs)?.slice(0, 10),
    start_time: isoTime(facts.startedMs),
    end_time: isoTime(facts.updatedMs),
    cwd: facts.cwd,
    git_branch: facts.branch,
    cli_version: facts.clientVersion,
    model: facts.model,
    turn_count: facts.turns,
    output_tokens: facts.outputTokens,
    context_tokens: facts.contextTokens,
    total_tokens: facts.outputTokens + facts.contextTokens,
    is_external_worker: facts.worker !== undefined,
  };
}

export function formatDetail({ session, turns, tools, warnings }: SessionDetail, redact: Redact): string[] {
  const text = (cell: Cell) => oneLine(redact(String(cell)));
  const bullets = (row: Row) =>
    Object.entries(row).flatMap(([name, cell]) => (cell === undefined ? [] : [`- ${name}: ${text(cell)}`]));
  const toolsByTurn = groupBy(tools, (tool) => tool.turn_index);
  const toolLine = ({ tool_name, lifecycle_status, command_text }: Row) =>
    `  - ${text(tool_name)} (${lifecycle_status})${command_text ? `: ${text(command_text)}` : ""}`;
  const { session_id, agent, path, state, activity, status_reason, turn_count, total_tokens } = session;
  return [
    `# ${text(session.thread_name ?? session_id)}`,
    "",
    ...bullets({ session_id, agent, path, state, activity, status: status_reason, turns: turn_count, total_tokens }),
    ...warnings.map((warning) => `- warning: ${warning}`),
    ...turns.flatMap((turn) => [
      "",
      `## Turn ${turn.turn_index} (${turn.status})`,
      "",
      ...bullets({ user: turn.user_preview, assistant: turn.assistant_preview }),
      ...bullets({ tokens: turn.total_tokens, tools: turn.tool_count }),
      ...((turn.tools_json && toolsByTurn.get(turn.turn_index)?.map(toolLine)) || []),
    ]),
  ];
}
