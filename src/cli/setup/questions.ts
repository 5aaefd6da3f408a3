import { createInterface } from "node:readline/promises";
import { Failure } from "../../base/errors.ts";

/** Asks on the terminal until `read` accepts the answer. It refuses one by throwing a `Failure` that says why. */
export async function askUser<T>(question: string, read: (answer: string) => T): Promise<T> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new AbortController();
  terminal.on("close", () => closed.abort());
  try {
    for (;;) {
      const answer = await terminal.question(`${question} `, { signal: closed.signal }).catch(() => {
        throw new Failure("Cancelled. Nothing was changed.");
      });
      try {
        return read(answer.trim());
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        process.stdout.write(`${error.message}\n`);
      }
    }
  } finally {
    terminal.close();
  }
}

export function askYesOrNo(question: string, byDefault: boolean): Promise<boolean> {
  return askUser(`${question} ${byDefault ? "[Y/n]" : "[y/N]"}`, (answer) => {
    if (!/^(y|yes|n|no|)$/i.test(answer)) throw new Failure("Answer y or n.");
    return answer === "" ? byDefault : /^y/i.test(answer);
  });
}
