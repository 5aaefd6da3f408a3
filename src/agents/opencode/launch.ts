import type { Program } from "../../os/processes/program.ts";
import { flagValue, type Grammar, parseArguments, taking, words } from "../arguments.ts";
import type { Launch, Role } from "../client.ts";

const ROLES: Record<string, Role> = { attach: "terminal", mini: "terminal", pr: "terminal", run: "headless" };
/** The servers are among these: nothing shows which of the sessions one is working on. */
const OTHER_SUBCOMMANDS = `acp agent api auth completion db debug export github import mcp models pair plug plugin
  providers reload serve service session stats uninstall update upgrade web`;
const GRAMMAR: Grammar = {
  oneValue: words(`--agent --attach --command --dir --format --hostname --log-level --mdns-domain -m --model -p
    --password --port --prompt --replay-limit -s --server --session --title -u --username --variant`),
  manyValues: words("--cors -f --file"),
  subcommands: new Map(taking(Number.POSITIVE_INFINITY, `${Object.keys(ROLES).join(" ")} ${OTHER_SUBCOMMANDS}`)),
};
const SESSION_FLAGS = words("-s --session -c --continue --fork --prompt --dir");
/** The npm package's binary ends in `.exe` on every system, and Nix names it for being wrapped. */
const BINARY_NAME = /^\.?opencode2?(?:\.exe|-wrapped)?$/;

export function recognise(program: Program): Launch | undefined {
  if (!BINARY_NAME.test(program.name)) return undefined;
  const { flags, subcommand, operands, has, flagsBesides } = parseArguments(program, GRAMMAR);
  const role = subcommand ? (ROLES[subcommand] ?? "tool") : "terminal";
  // Where arguments were split at spaces, the words of a prompt would pass for the project.
  const project = subcommand || (program.splitAtSpaces && has("--prompt")) ? undefined : operands.join(" ");
  return {
    role: has("-h", "--help", "-v", "--version") ? "tool" : role,
    sessionId: has("--fork") ? undefined : /^ses_\w+$/.exec(flagValue(flags, "-s", "--session") ?? "")?.[0],
    directory: flagValue(flags, "--dir") || project || undefined,
    flags: flagsBesides(SESSION_FLAGS),
  };
}
