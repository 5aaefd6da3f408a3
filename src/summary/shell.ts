// Just enough of the shell's syntax to tell the commands in a script from its data.

const HEREDOC = /(?<!<)<<-? *(\\|['"])?([A-Za-z_]\w*)/;
const QUOTED = /\\.|"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?/gs;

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
