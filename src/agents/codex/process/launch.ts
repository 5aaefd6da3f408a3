import type { Program } from "../../../os/processes/program.ts";
import { asSessionId, flagName, type Grammar, parseArguments, taking, words } from "../../arguments.ts";
import type { Launch, Role } from "../../client.ts";

export const GRAMMAR: Grammar = {
  oneValue: words(`-a --ask-for-approval --add-dir -c --config -C --cd --color --disable --enable --env --listen
    --local-provider -m --model -o --output-last-message --output-schema -p --profile --remote --remote-auth-token-env
    -s --sandbox`),
  manyValues: ["-i", "--image"],
  subcommands: [
    ...taking(0, "agents doctor exec-server logout mcp-server migrate-nfs-db migrate-rollouts proto queue update"),
    ...taking(1, "a app apply archive completion delete help review unarchive"),
    ...taking(Number.POSITIVE_INFINITY, "e exec fork resume"),
    ...taking("daemon generate-json-schema generate-ts proxy", "app-server"),
    ...taking("apply diff exec list status", "cloud"),
    ...taking("app-server models prompt-input", "debug"),
    ...taking("disable enable list", "features"),
    ...taking("status", "login"),
    ...taking("add get list login logout marketplace remove", "mcp plugin"),
    ...taking("pair start stop", "remote-control"),
    ...taking("linux macos uninstall", "sandbox"),
  ],
};
/** An `app-server` other than the shared daemon belongs to an editor or a desktop app. */
const HEADLESS_SUBCOMMANDS = words("app-server e exec mcp-server proto review");
const SESSION_FLAGS = words("--last --all --include-non-interactive -C --cd");
/** Older npm packages name the binary for its platform, and Nix packages for being wrapped. */
const BINARY_NAME = /^\.?codex(?:-(?:(?:x86_64|aarch64)-[\w-]+|raw|unwrapped|wrapped))?$/;

export function recognise(program: Program): Launch | undefined {
  const isCodex = BINARY_NAME.test(program.name) || program.script?.path.endsWith("/@openai/codex/bin/codex.js");
  return isCodex ? readLaunch(program) : undefined;
}

/** For a process that has a thread's lock or rollout open, and so is Codex whatever it is called. */
export function readHolderLaunch(program: Program): Launch {
  const launch = readLaunch(program);
  return launch.role === "tool" ? { ...launch, role: program.splitAtSpaces ? "terminal" : "headless" } : launch;
}

function readLaunch(program: Program): Launch {
  const { flags, subcommand, operands, value, flagsBesides } = parseArguments(program, GRAMMAR);
  const [verb, id] = subcommand === "resume" ? [subcommand, ...operands] : operands;
  return {
    role: roleOf(subcommand, operands[0], flags.map(flagName)),
    sessionId: verb === "resume" ? asSessionId(id) : undefined,
    directory: value("-C", "--cd"),
    flags: flagsBesides(SESSION_FLAGS),
  };
}

function roleOf(subcommand: string | undefined, next: string | undefined, flagNames: string[]): Role {
  if (flagNames.includes("--managed-daemon")) return "daemon";
  if (flagNames.some((flag) => /^(?:-h|--help|-V|--version|--codex-run-as-.*)$/.test(flag))) return "tool";
  if (subcommand === undefined || subcommand === "resume" || subcommand === "fork") return "terminal";
  if (subcommand === "app-server" && next === "daemon") return "tool";
  return HEADLESS_SUBCOMMANDS.includes(subcommand) ? "headless" : "tool";
}
