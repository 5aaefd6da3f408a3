// Which programs are worth running again. Editors, REPLs and remote shells are not: their state dies with them.

import { recogniseAgent } from "../../src/live/survey.ts";
import { identifyProgram, type Program } from "../../src/os/processes/program.ts";
import type { ProcessInfo, ProcessTable } from "../../src/os/processes/table.ts";

const LONG_RUNNING =
  /^(?:just|npm|pnpm|yarn|vite|next|cargo|make|gradle|mvn|tail|watch|watchexec|uvicorn|flask|rails|ng|turbo)$/;
/** Long-running when given something to run, and a REPL otherwise. */
const RUNTIME = /^(?:node|nodejs|bun|deno|python[\d.]*|Python)$/;
const REPL = /^(?:repl|[bi]python3?|ptpython|(?:pg|my|lite)cli|ts-node|xonsh)$/;
const VIEWER = /^(?:man|htop|btop|top|glances|btm|tig|lazygit)$/;
/** Each pager, with its flags that take the next word. */
const PAGERS = new Map([
  ["less", /^-[a-zA-Z]*[bhjkoOpPtTxyzD#]$|^--(?:pattern|prompt|tabs|tag|log-file|shift|window|jump-target)$/],
  ["more", /^(?:-n|--lines)$/],
  ["most", /^-[st]$/],
  ["bat", /^-[a-zA-Z]*[lHrm]$|^--(?:language|theme|style|paging|pager|color|file-name|tabs|wrap|\w+-(?:line|range))$/],
]);
const GIT_VIEWS =
  /^(?:annotate|blame|cat-file|describe|diff|grep|log|ls-files|ls-tree|reflog|shortlog|show|status|whatchanged)$/;
/** These are no aliases, though they too may run `git show` or `git diff` as a step. */
const GIT_ACTIONS =
  /^(?:add|am|bisect|checkout|cherry-pick|commit|difftool|fetch|gc|merge|notes|pull|push|rebase|reset|revert|stash|submodule|switch|worktree)$/;
const GIT_VALUE_FLAG = /^(?:-[Cc]|--git-dir|--work-tree|--namespace|--exec-path)$/;

/** Judges the program that was typed, not those that it runs. A `viewer` only shows things, so it can start unasked. */
export function judgeProgram(typed: ProcessInfo, table: ProcessTable) {
  if (recogniseAgent(typed)) return undefined;
  const argv = undoNpmTitle(typed.argv);
  const program = identifyProgram({ argv });
  if (program.name === "git") return showsGitView(typed, table) ? { argv, viewer: true } : undefined;
  const valueFlag = PAGERS.get(program.name);
  if (valueFlag) return namesFile(program.args, valueFlag) ? { argv, viewer: true } : undefined;
  if (VIEWER.test(program.name)) return { argv, viewer: true };
  return isLongRunning(program) ? { argv, viewer: false } : undefined;
}

/** Whether git's arguments name a subcommand that only reads. */
export function isGitView(args: readonly string[]): boolean {
  const [subcommand = "", next = ""] = operandsOf(args, GIT_VALUE_FLAG);
  return GIT_VIEWS.test(subcommand) && !(subcommand === "reflog" && /^(?:expire|delete|drop|write)$/.test(next));
}

/** git runs a plain alias as a direct child from its own folder. A `!` alias goes through a shell, and may do anything. */
function showsGitView(git: ProcessInfo, table: ProcessTable): boolean {
  const args = git.argv.slice(1);
  if (isGitView(args)) return true;
  if (GIT_ACTIONS.test(operandsOf(args, GIT_VALUE_FLAG)[0] ?? "")) return false;
  return table.children(git.pid).some(({ argv }) => argv[0]?.endsWith("git-core/git") && isGitView(argv.slice(1)));
}

/** Without a file a pager drains a pipe, and would hang the pane when run again. */
function namesFile(args: readonly string[], valueFlag: RegExp): boolean {
  return operandsOf(args, valueFlag).some((word) => !/^\/(?:dev|proc\/self)\/(?:fd\/|stdin)/.test(word));
}

function isLongRunning({ name, args, script }: Program): boolean {
  if (LONG_RUNNING.test(name)) return true;
  if (script) return RUNTIME.test(script.interpreter) && !REPL.test(name);
  const operand = args.find((word) => !word.startsWith("-"));
  return RUNTIME.test(name) && operand !== undefined && !REPL.test(operand);
}

function operandsOf(args: readonly string[], valueFlag: RegExp): string[] {
  return args.filter((word, position) => !/^[-+]/.test(word) && !valueFlag.test(args[position - 1] ?? ""));
}

/** npm rewrites its command line as one string, without its own flags and the `--` that came before the script's. */
function undoNpmTitle(argv: string[]): string[] {
  const words = argv.join(" ").split(" ").filter(Boolean);
  if (words[0] !== "npm" || (argv.length > 1 && argv.includes("--"))) return argv;
  const firstFlag = words.findIndex((word) => word.startsWith("-"));
  return firstFlag < 2 ? words : words.toSpliced(firstFlag, 0, "--");
}
