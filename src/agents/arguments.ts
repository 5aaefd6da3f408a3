import type { Program } from "../os/processes/program.ts";
import { UUID } from "../sessions/transcript-files.ts";

const WHOLE_UUID = new RegExp(`^${UUID.source}$`, "i");

export interface Grammar {
  /** The flags that take values. Any other is a switch. */
  oneValue: readonly string[];
  manyValues: readonly string[];
  /** What may follow each subcommand: at most so many operands, or one of these words and then anything. */
  subcommands?: readonly [name: string, allowed: number | readonly string[]][];
}

/**
 * Where arguments were split at spaces, a prompt reads as many words. Its first word then counts as a subcommand only
 * if the rest fits the grammar, and what looks like a flag in the middle of it is none.
 */
export function parseArguments({ args, splitAtSpaces }: Pick<Program, "args" | "splitAtSpaces">, grammar: Grammar) {
  const found: { words: string[]; operandsBefore: number }[] = [];
  const operands: string[] = [];
  let valuesWanted = 0;
  for (const word of args) {
    if (word === "--") break;
    // A word with a space in its name is a prompt or value that begins with a dash.
    if (/^-[^\s=]+(?:=|$)/.test(word)) {
      found.push({ words: [word], operandsBefore: operands.length });
      valuesWanted = grammar.manyValues.includes(word) ? args.length : grammar.oneValue.includes(word) ? 1 : 0;
    } else if (valuesWanted-- > 0) found.at(-1)?.words.push(word);
    else operands.push(word);
  }
  const [first = "", ...rest] = operands;
  const allowed = grammar.subcommands?.find(([name]) => name === first)?.[1];
  const subcommand = allowed !== undefined && (!splitAtSpaces || fits(rest, allowed)) ? first : undefined;
  const isInPrompt = (operandsBefore: number) =>
    !subcommand && splitAtSpaces && operandsBefore > 0 && operandsBefore < operands.length;
  const flags = found.filter(({ operandsBefore }) => !isInPrompt(operandsBefore)).map(({ words }) => words);
  return {
    /** Each as typed: `["--model", "opus"]`, or `["--model=opus"]`. */
    flags,
    subcommand,
    /** What follows the subcommand, or the prompt. */
    operands: subcommand ? rest : operands,
    value: (...names: string[]) => flagValue(flags, ...names),
    has: (...names: string[]) => flagValue(flags, ...names) !== undefined,
    flagsBesides: (names: string[]) => flags.filter((flag) => !names.includes(flagName(flag))),
  };
}

function fits(operands: readonly string[], allowed: number | readonly string[]): boolean {
  return typeof allowed === "number" ? operands.length <= allowed : !operands[0] || allowed.includes(operands[0]);
}

/** Entries for `Grammar.subcommands`, for several names at once. */
export function taking(allowed: number | string, names: string): [string, number | string[]][] {
  return words(names).map((name) => [name, typeof allowed === "number" ? allowed : words(allowed)]);
}

/** `--model` of `--model=opus`, and `-m` of `-mopus`. */
export function flagName([word = ""]: readonly string[]): string {
  return word.startsWith("--") ? word.replace(/=.*/s, "") : word.slice(0, 2);
}

/** The flag's value, the empty string if it has none, or undefined if it is absent. */
export function flagValue(flags: readonly string[][], ...names: string[]): string | undefined {
  const flag = flags.findLast((candidate) => names.includes(flagName(candidate)));
  return flag && (flag[1] ?? flag[0]?.slice(flagName(flag).length).replace(/^=/, ""));
}

export function asSessionId(word: string | undefined): string | undefined {
  return word && WHOLE_UUID.test(word) ? word.toLowerCase() : undefined;
}

/** For long lists of flags and subcommands. */
export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
