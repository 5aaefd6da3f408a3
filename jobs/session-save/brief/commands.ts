// What a shell command was for, as far as its text plainly says.

const HEAD_CHARS = 1000;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/g;
/** What only sets the scene for the real program. */
const LAUNCHERS =
  /^(?:[\s(]|\w+=\S*\s|(?:sudo|time|npx|bunx|(?:uv|poetry|pipenv|hatch) run(?: --\S+)*|uvx|(?:pnpm|bundle) exec|python[\d.]* -m|timeout \w+) )*(?:[\w.~-]*\/)*/;
const TASK_RUNNER =
  /(?:npm|pnpm|yarn|bun|deno|cargo|go|make|just|mvn|gradlew?|dotnet|swift|mix|rake|zig|ty|ruff|biome)(?: run)?/.source;
const CHECK_KINDS = {
  tests: [
    "pytest|unittest|vitest|jest|mocha|rspec|phpunit|tox|ctest|bats|playwright test|node --test",
    "tests?|nextest|e2e",
  ],
  types: ["mypy|pyright|tsc|ty check", "type-?check|types"],
  lint: ["eslint|oxlint|pylint|flake8|rubocop|shellcheck|golangci-lint", "lint|check|clippy|vet"],
  build: ["xcodebuild|make$", "build|compile"],
};
const CHECKS = Object.entries(CHECK_KINDS).map(
  ([kind, [programs, tasks]]) =>
    [kind, new RegExp(`^(?:${programs}|${TASK_RUNNER} (?:${tasks})(?::[\\w-]{1,12})?)(?= |$)`)] as const,
);
const COMMIT = /(?:^|[;&\n]\s*)git (?:-[Cc] \S+ )*commit\b([^\n]*(?:\n[^\n]*)?)/;

export interface CheckRun {
  /** A later run of the same kind takes its place, however it is spelt. */
  kind: string;
  name: string;
  /** Absent if the command's exit code says nothing about this check, as when its output is piped. */
  passed?: boolean;
}

/** The tests, linters, type checks and builds in a command that ended so. */
export function checksIn(command: string, succeeded: boolean): CheckRun[] {
  const script = withoutHeredocs(command.slice(0, HEAD_CHARS))
    .replace(QUOTED, "''")
    .replace(/\d?>&\d/g, "")
    .trim();
  const parts = script.split(/(&&|\|\|?|[;&\n])/);
  const steps = parts.filter((_, index) => index % 2 === 0).map((step) => step.replace(LAUNCHERS, "").trim());
  return steps.flatMap((step, index) => {
    const [kind, pattern] = CHECKS.find(([, candidate]) => candidate.test(step)) ?? [];
    if (!kind || /\s--(?:help|version|collect-only|list)\b/.test(step)) return [];
    const decidesExit = parts.slice(2 * index + 1).every((part, at) => at % 2 === 1 || part === "&&");
    const isOnlySuspect = steps.every((other, at) => at === index || /^(?:cd|source|export|\.) /.test(other));
    return {
      kind,
      name: pattern?.exec(step)?.[0] ?? "",
      passed: decidesExit && (succeeded || isOnlySuspect) ? succeeded : undefined,
    };
  });
}

/** Empty for a commit whose message is not in the command, and undefined for any other command. */
export function commitSubjectIn(command: string): string | undefined {
  const rest = command.includes("commit") ? COMMIT.exec(command)?.[1] : undefined;
  if (rest === undefined || rest.includes("--dry-run")) return undefined;
  const [, inHeredoc] = /^[^\n]*<<-? *['"]?\w+['"]?[^\n]*\n(.+)/.exec(rest) ?? [];
  const [, double, single] = / (?:-\w*m|--message)[ =]*(?:"([^"\n]+)|'([^'\n]+))/.exec(rest) ?? [];
  return (inHeredoc ?? double ?? single ?? "").trim();
}

/** Empty for a pull request whose title is not in the command, and undefined for any other command. */
export function pullRequestIn(command: string): string | undefined {
  if (!/(?:^|[;&\n]\s*)(?:gh pr|glab mr) create\b/.test(command)) return undefined;
  const [, double, single] = / (?:-t|--title)[ =]*(?:"([^"\n]+)|'([^'\n]+))/.exec(command) ?? [];
  return double ?? single ?? "";
}

/** A here-document is data for the command, such as a whole file. */
export function withoutHeredocs(command: string): string {
  if (!command.includes("<<")) return command;
  const kept: string[] = [];
  let end: string | undefined;
  for (const line of command.split("\n")) {
    if (end === undefined) {
      kept.push(line);
      end = /(?<!<)<<-? *\\?['"]?([A-Za-z_]\w*)/.exec(line)?.[1];
    } else if (line.trim() === end) end = undefined;
  }
  return kept.join("\n");
}
