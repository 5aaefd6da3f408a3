import { asObject, asString, parseJson } from "../../base/json.ts";
import type { Headless, ModelWorkspace } from "../agent.ts";
import { flagName, flagValue, words } from "../arguments.ts";
import { GRAMMAR } from "./process/launch.ts";

export const EXEC = ["codex", "exec", "--skip-git-repo-check", "-c", "approval_policy=never"];
/** These act outside the sandbox. */
const UNSANDBOXED_FEATURES = ["hooks", "apps", "plugins", "browser_use", "computer_use", "image_generation"];
/** Codex lists no denials. A command that the sandbox stopped has merely failed, with these words on Linux and macOS. */
const SANDBOX_REFUSAL = /Read-only file system|Operation not permitted/i;
const NO_SANDBOX = /^(?:bwrap|sandbox-exec): /;
/** The user's settings may name more folders to write in, and /tmp is one by default. */
const ONLY_CWD = words(
  `-c sandbox_workspace_write.writable_roots=[] -c sandbox_workspace_write.exclude_slash_tmp=true`,
);
const HIDING_FLAGS = words("--cloud --remote --ephemeral");
/** A profile or another project can add MCP servers, which run outside the sandbox. */
const WRITING_FLAGS = words(`-s --sandbox --dangerously-bypass-approvals-and-sandbox --yolo --full-auto --approve-for-me
  --dangerously-bypass-hook-trust --trust --add-dir --enable --worktree -p --profile -C --cd`);
/** Too many settings can widen the sandbox to list those instead. */
const HARMLESS_SETTING = /^\s*(?:model|web_search|service_tier|personality|developer_instructions|project_doc)/;

export const codexHeadless: Headless = {
  async launch({ cwd, allow, args, session, worktree }, workspace) {
    const editing = ["--sandbox", "workspace-write", ...(worktree ? [...ONLY_CWD, ...(await confine(workspace))] : [])];
    const sandbox = allow === "read" ? await readOnlyFlags(workspace) : editing;
    // A thread would keep this run's sandbox and folder at the user's next resume.
    const goOn = session ? ["--cd", cwd, session.isOwn ? "resume" : "fork", session.id] : [];
    return {
      argv: [...EXEC, "--json", "--thread-source", "agentcron", ...sandbox, ...args, ...goOn, "-"],
      env: worktree && { TMPDIR: workspace.folder },
    };
  },

  flags: { grammar: GRAMMAR, hiding: HIDING_FLAGS, resuming: ["resume", "fork"], mayWrite, mayEscape: mayWrite },
  loginCheck: ["codex", "login", "status"],

  read(row, outcome) {
    const item = row.type === "item.completed" ? asObject(row.item) : {};
    if (row.type === "thread.started") outcome.sessionId ??= asString(row.thread_id);
    if (row.type === "turn.completed") outcome.completed = true;
    // It retries a server that it cannot reach for ever.
    outcome.trouble = row.type === "error" ? asString(row.message) : undefined;
    if (row.type === "turn.failed") outcome.error = asString(asObject(row.error).message) ?? "it gave no reason";
    if (item.type === "agent_message") outcome.reply = asString(item.text);
    const complaint = item.status === "failed" ? (asString(item.aggregated_output) ?? "") : "";
    if (NO_SANDBOX.test(complaint)) outcome.hasNoShell = true;
    else if (SANDBOX_REFUSAL.test(complaint)) outcome.denied++;
  },

  denialOnStderr: /tools::router: error=.*\breject/,
};

function mayWrite(flag: string[]): boolean {
  const setting = flagValue([flag], "-c", "--config");
  return setting === undefined ? WRITING_FLAGS.includes(flagName(flag)) : !HARMLESS_SETTING.test(setting);
}

export async function readOnlyFlags(workspace: ModelWorkspace): Promise<string[]> {
  return ["--sandbox", "read-only", ...(await confine(workspace))];
}

/** A command that one of the user's rules allows would run outside the sandbox, and so do `notify` and MCP servers. */
async function confine(workspace: ModelWorkspace): Promise<string[]> {
  const features = featuresOff(UNSANDBOXED_FEATURES);
  return ["--ignore-rules", "-c", "notify=[]", ...features, "-c", await serversOff(workspace, features)];
}

/** Unlike --disable, this form accepts a feature that the installed version does not have. */
export function featuresOff(features: string[]): string[] {
  return features.flatMap((feature) => ["-c", `features.${feature}=false`]);
}

/** Settings merge with the user's, so an empty table would leave their MCP servers running: each has to be named. */
async function serversOff(workspace: ModelWorkspace, flags: string[]): Promise<string> {
  const listing = await workspace.run(["codex", "mcp", "list", "--json", ...flags]);
  const servers = parseJson(listing);
  if (!Array.isArray(servers)) throw workspace.failure("did not list its MCP servers, which must be off for this call");
  const names = servers.flatMap((server) => asString(asObject(server).name) ?? []);
  return `mcp_servers={${names.map((name) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`;
}
