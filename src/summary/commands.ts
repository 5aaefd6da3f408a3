// What a shell command was for, as far as its text plainly says.

import { anyOf } from "../base/patterns.ts";
import { maskData, withoutHeredocs } from "../base/shell.ts";

const HEAD_CHARS = 1000;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/g;
const REDIRECTION = /\d?>&\d/g;
const LAUNCHER = anyOf(
  /sudo|env|time|timeout \w+|mise (?:exec|x) --|npx|bunx|uvx|(?:pnpm|bundle) exec|python[\d.]* -m/,
  /(?:uv|poetry|pipenv|hatch) run(?: --(?:with|extra|group) \S+| --\S+)*/,
);
/** What stands before the real program: brackets, variables, launchers and its folder. */
const SETTING = new RegExp(`^(?:[\\s(]|\\w+=\\S*\\s|${LAUNCHER} )*(?:[\\w.~-]*/)*`);
const RUNNER_OPTIONS =
  /^((?:npm|pnpm|yarn|bun|make)(?: run)?)(?: (?:--filter|--prefix|--dir|-[CF]|workspace) \S+| -[\w=-]+)+/;
const TASK_RUNNER =
  /(?:npm|pnpm|yarn|bun|deno|cargo|go|make|just|mise|mvn|gradlew?|dotnet|swift|mix|rake|zig|ty|ruff|biome)(?: run)?/
    .source;
const TEST_PROGRAMS = /pytest|unittest|vitest|jest|mocha|rspec|phpunit|tox|ctest|bats|playwright test|node --test/;
const LINTERS = /eslint|oxlint|pylint|flake8|rubocop|shellcheck|golangci-lint/;
const CHECKS = [
  { kind: "tests", programs: TEST_PROGRAMS, tasks: /tests?|nextest|e2e/ },
  { kind: "types", programs: /mypy|pyright|tsc|ty check/, tasks: /type-?check|types/ },
  { kind: "lint", programs: LINTERS, tasks: /lint|check|clippy|vet/ },
  { kind: "build", programs: /xcodebuild|make$/, tasks: /build|compile/ },
].map(({ kind, programs, tasks }) => {
  const task = `${TASK_RUNNER} ${anyOf(tasks)}(?::[\\w-]{1,12})?`;
  return { kind, programs, pattern: new RegExp(`^${anyOf(programs, task)}(?= |$)`) };
});
/** Most commands name no such program, and need not be taken apart. */
const MAY_CHECK = new RegExp(anyOf(TASK_RUNNER, ...CHECKS.map(({ programs }) => programs)));
const RUNS_NOTHING = /\s--(?:help|version|collect-only|list)\b/;
const HARDLY_FAILS = /^(?:cd|source|export|\.) /;

const COMMIT = /(?<=(?:^|[;&(\n])[ \t]{0,40})git (?:-[Cc] \S+ ){0,8}commit(?![\w-])[^;&|\n]*/g;
const PULL_REQUEST = /(?<=(?:^|[;&(\n])[ \t]{0,40})(?:gh pr|glab mr) create\b[^;&|\n]*/;
const HEREDOC_FIRST_LINE = /<<-? *['"]?\w+['"]?.*\n(.+)/;
const QUOTED_FIRST_LINE = /^"((?:[^"\\\n]|\\.)+)|^'([^'\n]+)/;

export interface CheckRun {
  /** A later run of the same kind takes its place, however it is spelt. */
  kind: string;
  name: string;
  /** Absent if the command's exit code says nothing about this check, as when its output is piped. */
  passed?: boolean;
  /** Files have been changed since. */
  isStale?: boolean;
}

/** The tests, linters, type checks and builds in a command that ended so. */
export function checksIn(command: string, succeeded: boolean): CheckRun[] {
  if (!MAY_CHECK.test(command.slice(0, HEAD_CHARS))) return [];
  const { steps, joints } = splitSteps(command);
  return steps.flatMap((step, index) => {
    const check = CHECKS.find(({ pattern }) => pattern.test(step));
    if (!check || RUNS_NOTHING.test(step)) return [];
    const decidesExit = joints.slice(index).every((joint) => joint === "&&");
    const isOnlySuspect = steps.every((other, at) => at === index || HARDLY_FAILS.test(other));
    return {
      kind: check.kind,
      name: check.pattern.exec(step)?.[0] ?? "",
      passed: decidesExit && (succeeded || isOnlySuspect) ? succeeded : undefined,
    };
  });
}

/** The first steps of a command, each from its program's name on, and the operators between them. */
function splitSteps(command: string): { steps: string[]; joints: string[] } {
  const script = withoutHeredocs(command.slice(0, HEAD_CHARS)).replace(QUOTED, "''").replace(REDIRECTION, "");
  const parts = script.trim().split(/(&&|\|\|?|[;&\n])/);
  const steps = parts.filter((_, index) => index % 2 === 0);
  return {
    steps: steps.map((step) => step.replace(SETTING, "").replace(RUNNER_OPTIONS, "$1").trim()),
    joints: parts.filter((_, index) => index % 2 === 1),
  };
}

export function removedFilesIn(command: string): string[] {
  if (!command.includes("rm ")) return [];
  const removals = withoutHeredocs(command.slice(0, HEAD_CHARS)).match(/(?<=^|[;&\n] ?)rm [^;&|\n]+/g) ?? [];
  return removals.flatMap((removal) => removal.split(/[\s"']+/).slice(1)).filter(Boolean);
}

/** A subject is empty if the message is not in the command. */
export function commitsIn(command: string): { subject: string; isAmendment: boolean }[] {
  if (!command.includes("commit")) return [];
  return [...maskData(command).matchAll(COMMIT)]
    .filter(([step]) => !/ --(?:dry-run|help)\b/.test(step))
    .map((step) => ({
      subject: optionIn(command, step, / (?:-[a-z]{0,4}[mF]|--message|--file)[ =]*/),
      isAmendment: step[0].includes(" --amend"),
    }));
}

/** Empty for a pull request whose title is not in the command, and undefined for any other command. */
export function pullRequestIn(command: string): string | undefined {
  const step = command.includes("r create") && PULL_REQUEST.exec(maskData(command));
  return step ? optionIn(command, step, / (?:-t|--title)[ =]*/) : undefined;
}

/** The first line of an option's value. `step` was found in the masked command. */
function optionIn(command: string, step: RegExpExecArray, option: RegExp): string {
  const found = option.exec(step[0]);
  if (!found) return "";
  const start = step.index + found.index + found[0].length;
  const value = command.slice(start, start + HEAD_CHARS);
  if (/^(?:"\$\(|- )/.test(value)) return HEREDOC_FIRST_LINE.exec(value)?.[1]?.trim() ?? "";
  const [, double, single = ""] = QUOTED_FIRST_LINE.exec(value) ?? [];
  return (double?.replace(/\\(["\\$`])/g, "$1") ?? single).trim();
}
