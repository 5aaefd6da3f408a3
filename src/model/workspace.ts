import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ModelWorkspace } from "../agents/agent.ts";
import { withoutCallerVariables } from "../agents/sources.ts";
import { formatDuration } from "../base/duration.ts";
import { Failure } from "../base/errors.ts";
import { clip, oneLine } from "../base/text.ts";
import { type ExecResult, exec } from "../os/exec.ts";
import { MAX_DOCUMENT_BYTES } from "../os/files.ts";
import type { Redact } from "../redact/redactor.ts";

export interface WorkspaceOptions {
  /** The model's program, for messages. */
  name: string;
  redact: Redact;
  signal?: AbortSignal;
  timeoutMs: number;
}

/** Where one question's programs run: a new folder, so that no project's instructions or settings apply. */
export class Workspace implements ModelWorkspace {
  readonly #folder = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-model-"));
  readonly #options: WorkspaceOptions;

  constructor(options: WorkspaceOptions) {
    this.#options = options;
  }

  write(name: string, content: string): string {
    const file = path.join(this.#folder, name);
    fs.writeFileSync(file, content, { mode: 0o600 });
    return file;
  }

  async run(argv: string[], input?: string, findError?: (stdout: string) => string | undefined): Promise<string> {
    const { signal, timeoutMs } = this.#options;
    const result = await exec(argv, {
      cwd: this.#folder,
      env: withoutCallerVariables(process.env),
      input,
      signal,
      timeoutMs,
      maxOutputBytes: MAX_DOCUMENT_BYTES + 1,
    });
    if (result.timedOut) throw this.failure(`did not answer within ${formatDuration(timeoutMs)}`);
    if (Buffer.byteLength(result.stdout) > MAX_DOCUMENT_BYTES) throw this.failure("replied with over 10 MB");
    const error = findError?.(result.stdout);
    if (error) throw this.failure("failed", error);
    if (result.exitCode !== 0) throw this.failure(`exited with ${result.exitCode}`, this.#lastWords(result));
    return result.stdout;
  }

  /** `evidence` is the program's own text, so it is redacted and cut. */
  failure(what: string, evidence?: string): Failure {
    const { name, redact } = this.#options;
    return new Failure(`The model (${name}) ${what}${evidence ? `: ${clip(oneLine(redact(evidence)), 300)}` : "."}`);
  }

  remove(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A client may echo the prompt before its error, and a crash ends in a stack, so the last line that names an error is best. */
  #lastWords({ stdout, stderr }: ExecResult): string | undefined {
    const lines = this.#options.redact(stderr.trim() || stdout.trim()).split("\n");
    return lines.slice(-20).findLast((line) => /^\w*error\b/i.test(line)) ?? lines.at(-1);
  }
}
