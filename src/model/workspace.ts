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

interface WorkspaceOptions {
  /** The model's program, for messages. */
  name: string;
  redact: Redact;
  signal?: AbortSignal;
  timeoutMs: number;
  /** Where the programs run, if not in the new folder. */
  cwd?: string;
}

/** Gives `work` a new folder for one question's programs, so that no project's instructions or settings apply. */
export async function withWorkspace<T>(options: WorkspaceOptions, work: (workspace: ModelWorkspace) => Promise<T>) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-model-"));
  const { name, redact, signal, timeoutMs, cwd = folder } = options;

  /** `evidence` is the program's own text, so it is redacted and cut. */
  const failure = (what: string, evidence?: string) =>
    new Failure(`The model (${name}) ${what}${evidence ? `: ${clip(oneLine(redact(evidence)), 300)}` : "."}`);

  const write: ModelWorkspace["write"] = (file, content) => {
    fs.writeFileSync(path.join(folder, file), content, { mode: 0o600 });
    return path.join(folder, file);
  };

  const run: ModelWorkspace["run"] = async (argv, input, findError) => {
    const limits = { signal, timeoutMs, maxOutputBytes: MAX_DOCUMENT_BYTES + 1 };
    const result = await exec(argv, { cwd, env: withoutCallerVariables(process.env), input, ...limits });
    if (result.timedOut) throw failure(`did not answer within ${formatDuration(timeoutMs)}`);
    if (Buffer.byteLength(result.stdout) > MAX_DOCUMENT_BYTES) throw failure("replied with over 10 MB");
    const error = findError?.(result.stdout);
    if (error) throw failure("failed", error);
    if (result.exitCode !== 0) throw failure(`exited with ${result.exitCode}`, errorLine(result, redact));
    return result.stdout;
  };

  try {
    return await work({ folder, write, run, failure });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A client may echo the prompt before its error, and a crash ends in a stack, so prefer a line that names an error. */
export function errorLine({ stdout, stderr }: ExecResult, redact: Redact): string | undefined {
  const lines = redact(stderr.trim() || stdout.trim()).split("\n");
  return lines.slice(-20).findLast((line) => /^\w*error\b/i.test(line)) ?? lines.at(-1);
}
