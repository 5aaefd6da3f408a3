import type { Program } from "../../../os/processes/program.ts";
import { asSessionId, type Grammar, parseArguments, taking, words } from "../../arguments.ts";
import type { Launch, Role } from "../../client.ts";

export const GRAMMAR: Grammar = {
  oneValue: words(`--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --cloud -d --debug
    --debug-file --effort --environment --fallback-model --from-pr --input-format --json-schema --max-budget-usd
    --max-turns --model -n --name --output-format --permission-mode --permission-prompts --plugin-dir --plugin-url
    --prompt-suggestions --remote-control --remote-control-session-name-prefix -r --resume --session-id
    --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot --teleport -w --worktree`),
  manyValues: words(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
    --mcp-config --tools`),
  subcommands: [
    ...taking(0, "agents doctor gateway migrate-installer remote-control setup-token update upgrade"),
    ...taking(1, "accept-program import install kill logs purge respawn rm stop ultrareview"),
    // A session's name may have spaces. The other two are the helpers of background sessions.
    ...taking(Number.POSITIVE_INFINITY, "attach bg-pty-host bg-spare"),
    ...taking("login logout status", "auth"),
    ...taking("config critique defaults reset", "auto-mode"),
    ...taking("add get list remove set", "config"),
    ...taking("logs run status stop uninstall", "daemon"),
    ...taking("add add-json get list login logout remove serve", "mcp"),
    ...taking("configure eval install list marketplace test uninstall update validate", "plugin plugins"),
  ],
};
const SESSION_FLAGS = words("-r --resume -c --continue --session-id --fork-session --from-pr --teleport");

export function recognise(program: Program): Launch | undefined {
  // The npm package's binary is claude.exe on every system, and runs under that name when it starts itself again.
  const isClaude =
    /^claude(?:\.exe)?$/.test(program.name) || program.script?.path.endsWith("/@anthropic-ai/claude-code/cli.js");
  return isClaude ? readLaunch(program) : undefined;
}

export function readLaunch(program: Program): Launch {
  const { subcommand, operands, has, value, flagsBesides } = parseArguments(program, GRAMMAR);
  const resumed = has("--fork-session") ? undefined : value("-r", "--resume");
  return {
    role: roleOf(subcommand, has),
    sessionId: asSessionId(value("--session-id") ?? resumed),
    target: subcommand === "attach" ? operands.join(" ") : undefined,
    // The flags of `claude agents` are for the sessions that it starts, not for the one that it shows.
    flags: subcommand ? [] : flagsBesides(SESSION_FLAGS),
  };
}

function roleOf(subcommand: string | undefined, has: (...flags: string[]) => boolean): Role {
  if (has("-h", "--help", "-v", "--version", "--bg", "--background")) return "tool";
  if (subcommand) return subcommand === "attach" || subcommand === "agents" ? "viewer" : "tool";
  return has("-p", "--print", "--output-format") ? "headless" : "terminal";
}
