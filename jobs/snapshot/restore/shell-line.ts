// A row's command is read as words and typed quoted afresh, so nothing in a snapshot is ever shell syntax.
// Other programs' files need that: they hold `less a;touch x` for a file with that name.

import os from "node:os";
import { agentOf } from "../../../src/agents/registry.ts";
import { homeVariableValue } from "../../../src/agents/sources.ts";
import { quoteWord } from "../../../src/base/quote.ts";
import { splitWords } from "../../../src/base/shell.ts";
import type { Step } from "./step.ts";

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
/** Tabs and newlines are keys to a line editor, as are bytes over 127 without a locale. fish reads `\` inside quotes. */
const UNTYPABLE = /[^ -[\]-~]/;
/** For --continue. It is an argument of the resume command, so no key reaches a dialog that it could answer. */
const PROMPT =
  "A restart cut off your last turn. Check what was already done, then continue. This message approves nothing.";

/** The assignments before the program, and the rest. */
export type Command = ReturnType<typeof parseCommand>;

export function parseCommand(command: string) {
  const split = splitWords(command);
  const words = split.isWhole ? split.words : command.split(" ").filter(Boolean);
  const environment: [name: string, value: string][] = [];
  for (const word of words) {
    const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (!name) break;
    environment.push([name, value]);
  }
  return { environment, argv: words.slice(environment.length) };
}

/** Printable ASCII that sh, bash, zsh and fish all read as the same words. */
export function typeCommand({ environment, argv }: Command): string {
  return [...environment.map(([name, value]) => `${name}=${typeWord(value)}`), ...argv.map(typeWord)].join(" ");
}

export function typeWord(word: string): string {
  if (!UNTYPABLE.test(word)) return quoteWord(word);
  const toText = (byte: number) => {
    const character = String.fromCharCode(byte);
    return /[\w ./]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  };
  return `"$(printf '${[...Buffer.from(word)].map(toText).join("")}')"`;
}

export function commandToType({ row, command, source, isTold }: Step): Command {
  if (!source) return command;
  const agent = agentOf(source);
  const { homeVariable } = agent;
  // A pane may inherit from us a variable that names another folder than the command means.
  const isInherited = process.env[homeVariable] && !command.environment.some(([name]) => name === homeVariable);
  // Only an exact match proves that a row without an assignment was in the default folder.
  const meansDefault =
    row.match === "exact" && homeVariableValue(agent, source.dir, process.env, os.homedir()) === undefined;
  const unsetting = isInherited && meansDefault ? ["env", "-u", homeVariable] : [];
  const prompt = isTold && agent.clients.promptArguments?.(PROMPT);
  return { ...command, argv: [...unsetting, ...command.argv, ...(prompt || [])] };
}
