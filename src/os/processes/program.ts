import path from "node:path";
import type { ProcessInfo } from "./table.ts";

/** A command line as its user thinks of it: `node /usr/bin/vite dev` is `vite` with the argument `dev`. */
export interface Program {
  name: string;
  args: string[];
  /** An argument with spaces reads as several. */
  splitAtSpaces?: boolean;
  /** Set if the program is a script: its path as given, and what runs it. */
  script?: { path: string; interpreter: string };
}

const SHELL = /^(?:sh|ash|bash|dash|fish|ksh|mksh|tcsh|zsh)$/;
const INTERPRETER = /^(?:node|nodejs|bun|ruby|python[\d.]*|Python)$/;
const SHELL_VALUE_FLAGS = new Set(["-o", "+o", "-O", "+O", "--rcfile", "--init-file"]);
const INTERPRETER_VALUE_FLAGS = new Set(["-r", "--require", "--import", "--loader", "-W", "-X"]);

/** The last part of a program's path, less the dash that marks a login shell. */
export function programName(argv: readonly string[]): string {
  return path.basename(argv[0] ?? "").replace(/^-/, "");
}

export const isShell = (argv: readonly string[]) => SHELL.test(programName(argv));

/** A shell with neither a script nor a command to run. */
export function isInteractiveShell(argv: readonly string[]): boolean {
  return isShell(argv) && firstOperand(argv, SHELL_VALUE_FLAGS) < 0 && !argv.includes("-s");
}

/**
 * Kiro CLI, Amazon Q and Fig replace a pane's shell with a wrapper named like `zsh (kiro-cli-term)`, which runs the
 * real shell on a second terminal.
 */
export function isShellWrapper(argv: readonly string[]): boolean {
  const [, shell = ""] = /^(\S+) \([\w-]*term\)(?: |$)/.exec(argv.join(" ")) ?? [];
  return isShell([shell]);
}

export function identifyProgram({ argv, splitAtSpaces }: Pick<ProcessInfo, "argv" | "splitAtSpaces">): Program {
  const name = programName(argv);
  const plain = { name, args: argv.slice(1), splitAtSpaces };
  if (!SHELL.test(name) && !INTERPRETER.test(name)) return plain;
  const position = firstOperand(argv, SHELL.test(name) ? SHELL_VALUE_FLAGS : INTERPRETER_VALUE_FLAGS);
  const script = argv[position];
  const inlineCode = SHELL.test(name) ? /^-[a-z]*c[a-z]*$/ : /^(?:-[cep]|--eval|--print)$/;
  if (script === undefined || argv.slice(1, position).some((flag) => inlineCode.test(flag))) return plain;
  const args = argv.slice(position + 1);
  return { ...plain, name: path.basename(script), args, script: { path: script, interpreter: name } };
}

function firstOperand(argv: readonly string[], valueFlags: Set<string>): number {
  return argv.findIndex((word, index) => index > 0 && !/^[-+]/.test(word) && !valueFlags.has(argv[index - 1] ?? ""));
}
