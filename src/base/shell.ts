// Just enough of the shell's syntax to find a command's words, and to tell the commands in a script from its data.
import path from "node:path";

const HEREDOC = /(?<!<)<<-? *(\\|['"])?([A-Za-z_]\w*)/;
const QUOTED = /\\.|"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?/gs;
const PIECE = /([\s;&|(){}])|'([^']*)'|"([^"]*)"|\\(.)|([^\s;&|(){}'"\\]+)/gsy;
/** Words that stand before the program without being it. */
const PREFIX = /^(?:!|command|do|elif|else|env|exec|if|then|time|until|while)$|^-|^\w+=|^\n$/;
const MAX_SCANNED = 4096;

/** The words without their quotes, up to any quote that is left open. Operators part words only if asked. */
export function splitWords(command: string, { atOperators = false } = {}): { words: string[]; isWhole: boolean } {
  const words: string[] = [];
  let consumed = 0;
  let isInWord = false;
  for (const [piece, mark, ...texts] of command.matchAll(PIECE)) {
    consumed += piece.length;
    const isGap = mark !== undefined && (atOperators || mark.trim() === "");
    if (!isGap) words.push((isInWord ? words.pop() : "") + (mark ?? texts.join("")));
    isInWord = !isGap;
  }
  return { words, isWhole: consumed === command.length };
}

/** The program that a shell command starts with: `git` for `GIT_PAGER=cat /usr/bin/git log`. */
export function primaryExecutable(command: string): string | undefined {
  const { words } = splitWords(command.slice(0, MAX_SCANNED).replace(/^[ \t]*#.*$/gm, ""), { atOperators: true });
  return path.basename(words.find((word) => !PREFIX.test(word)) ?? "") || undefined;
}

/** A here-document is data for the command, such as a whole file. */
export function withoutHeredocs(command: string): string {
  return command.includes("<<") ? mapHeredocs(command, () => []) : command;
}

/** The command with `_` for each character of its strings and here-documents, so that all else keeps its place. */
export function maskData(command: string): string {
  const mask = (data: string) => "_".repeat(data.length);
  return (command.includes("<<") ? mapHeredocs(command, mask) : command).replace(QUOTED, mask);
}

function mapHeredocs(command: string, change: (line: string) => string | []): string {
  let end: string | undefined;
  return command
    .split("\n")
    .flatMap((line) => {
      if (end === undefined) {
        end = delimiterIn(line);
        return line;
      }
      if (line.trim() === end) end = undefined;
      return change(line);
    })
    .join("\n");
}

/** A bare word in lower case, as in `1 << n`, is more likely a shift. */
function delimiterIn(line: string): string | undefined {
  const [, quote, word] = HEREDOC.exec(line) ?? [];
  return quote || /^(?:[A-Z_][A-Z\d_]+|eof|end)$/.test(word ?? "") ? word : undefined;
}
