import type { Program } from "../../../os/processes/program.ts";
import { asSessionId, flagName, flagValue, type Grammar, parseArguments, words } from "../../arguments.ts";
import type { Launch } from "../../client.ts";

const GRAMMAR: Grammar = {
  oneValue: words(`--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --cloud -d --debug
    --debug-file --effort --environment --fallback-model --from-pr --input-format --json-schema --max-budget-usd
    --max-turns --model -n --name --output-format --permission-mode --permission-prompts --plugin-dir --plugin-url
    --prompt-suggestions --remote-control --remote-control-session-name-prefix -r --resume --session-id
    --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot --teleport -w --worktree`),
  manyValues: words(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
    --mcp-config --tools`),
};
const SUBCOMMANDS = words(`accept-program agents attach auth auto-mode config daemon doctor gateway import install kill
  logs mcp migrate-installer plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`);
const SESSION_FLAGS = words("-r --resume -c --continue --session-id --fork-session --from-pr --teleport");

export function recognise({ name, args, script }: Program): Launch | undefined {
  if (name !== "claude" && !script?.path.endsWith("/@anthropic-ai/claude-code/cli.js")) return undefined;
  const { flags, operands } = parseArguments(args, GRAMMAR);
  const has = (...names: string[]) => flagValue(flags, ...names) !== undefined;
  const isTool = SUBCOMMANDS.includes(operands[0] ?? "") || has("-h", "--help", "-v", "--version");
  const resumed = has("--fork-session") ? undefined : flagValue(flags, "-r", "--resume");
  return {
    role: isTool ? "tool" : has("-p", "--print", "--output-format") ? "headless" : "terminal",
    sessionId: asSessionId(flagValue(flags, "--session-id") ?? resumed),
    flags: flags.filter((flag) => !SESSION_FLAGS.includes(flagName(flag))),
  };
}
