import type { Program } from "../../../os/processes/program.ts";
import { asSessionId, flagName, flagValue, type Grammar, parseArguments, words } from "../../arguments.ts";
import type { Launch } from "../../client.ts";

const GRAMMAR: Grammar = {
  oneValue: words(`-a --ask-for-approval --add-dir -c --config -C --cd --color --disable --enable --env --listen
    --local-provider -m --model -o --output-last-message --output-schema -p --profile --remote --remote-auth-token-env
    -s --sandbox`),
  manyValues: ["-i", "--image"],
};
/** An `app-server` other than the shared daemon belongs to an editor or a desktop app. */
const HEADLESS_SUBCOMMANDS = words("app-server e exec mcp-server proto review");
const TOOL_SUBCOMMANDS =
  words(`a agents app apply archive cloud completion debug delete doctor exec-server features help
  login logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox unarchive update`);
const SESSION_FLAGS = words("--last --all --include-non-interactive -C --cd");
/** Older npm packages name the binary for its platform. */
const BINARY_NAME = /^codex(?:-(?:x86_64|aarch64)-[\w-]+)?$/;

export function recognise({ name, args, script }: Program): Launch | undefined {
  if (!BINARY_NAME.test(name) && !script?.path.endsWith("/@openai/codex/bin/codex.js")) return undefined;
  const { flags, operands } = parseArguments(args, GRAMMAR);
  const resumeAt = operands.slice(0, 2).indexOf("resume");
  return {
    role: roleOf(operands, flags.map(flagName)),
    sessionId: resumeAt < 0 ? undefined : asSessionId(operands[resumeAt + 1]),
    directory: flagValue(flags, "-C", "--cd"),
    flags: flags.filter((flag) => !SESSION_FLAGS.includes(flagName(flag))),
  };
}

function roleOf([subcommand = "", next]: string[], flagNames: string[]): Launch["role"] {
  if (flagNames.includes("--managed-daemon")) return "daemon";
  if (TOOL_SUBCOMMANDS.includes(subcommand) || (subcommand === "app-server" && next === "daemon")) return "tool";
  if (flagNames.some((flag) => /^(?:-h|--help|-V|--version|--codex-run-as-.*)$/.test(flag))) return "tool";
  return HEADLESS_SUBCOMMANDS.includes(subcommand) ? "headless" : "terminal";
}
