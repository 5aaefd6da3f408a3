import { UUID } from "../sessions/transcript-files.ts";

const WHOLE_UUID = new RegExp(`^${UUID.source}$`, "i");

/** Which flags take values. Any other is a switch. */
export interface Grammar {
  oneValue: readonly string[];
  manyValues: readonly string[];
}

export interface Arguments {
  /** Each as typed: `["--model", "opus"]`, or `["--model=opus"]`. */
  flags: string[][];
  /** The subcommand, the prompt and the like. */
  operands: string[];
}

export function parseArguments(args: readonly string[], { oneValue, manyValues }: Grammar): Arguments {
  const parsed: Arguments = { flags: [], operands: [] };
  let valuesWanted = 0;
  for (const word of args) {
    if (word === "--") break;
    // A word with a space in its name is a prompt or value that begins with a dash.
    if (/^-[^\s=]+(?:=|$)/.test(word)) {
      parsed.flags.push([word]);
      valuesWanted = manyValues.includes(word) ? args.length : oneValue.includes(word) ? 1 : 0;
    } else if (valuesWanted-- > 0) parsed.flags.at(-1)?.push(word);
    else parsed.operands.push(word);
  }
  return parsed;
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
