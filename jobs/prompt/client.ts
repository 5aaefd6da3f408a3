import type { Headless, HeadlessOutcome } from "../../src/agents/agent.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { withoutCallerVariables } from "../../src/agents/sources.ts";
import { MINUTE_MS } from "../../src/base/duration.ts";
import { Failure } from "../../src/base/errors.ts";
import { quoteCommand } from "../../src/base/quote.ts";
import { clip, isMisdecoded, oneLine } from "../../src/base/text.ts";
import type { RunContext } from "../../src/job.ts";
import { errorLine, withWorkspace } from "../../src/model/workspace.ts";
import { exec } from "../../src/os/exec.ts";
import { readDocument } from "../../src/os/files.ts";
import type { PromptSettings } from "./options.ts";

/** Enough of each stream to explain a client that failed before it printed any JSON. */
const KEPT_OUTPUT_BYTES = 2 ** 20;
const CAUSE_LENGTH = 250;

/** Its message quotes the client, which may name what the session worked on. */
export class ClientExit extends Failure {
  readonly withoutQuote: string;

  constructor(what: string, quote: string) {
    super(quote ? `${what}: ${quote}` : `${what}.`);
    this.withoutQuote = `${what}: see the job's log`;
  }
}

/** Fills in `outcome` as the client goes, so that the caller knows the session even if this throws. */
export function runClient(context: RunContext, options: PromptSettings, outcome: HeadlessOutcome): Promise<void> {
  const { name: job, redact, signal, log } = context;
  const { agent, cwd, allow, args } = options;
  const { label } = AGENTS[agent];
  // The config refuses an agent that has none.
  const headless = AGENTS[agent].headless as Headless;
  const input = readPrompt(options);
  return withWorkspace({ name: agent, cwd, redact, signal, timeoutMs: MINUTE_MS }, async (workspace) => {
    const { argv, env } = await headless.launch({ name: job, dir: "", cwd, input, allow, args }, workspace);
    log.debug(`Running ${quoteCommand(argv)}`);
    const result = await exec(argv, {
      cwd,
      input,
      signal,
      maxOutputBytes: KEPT_OUTPUT_BYTES,
      env: { ...withoutCallerVariables(process.env), ...env },
      onRow: (row) => headless.read(row, outcome),
      onLine(line, stream) {
        if (stream === "stdout") return;
        log.info(`stderr: ${line}`);
        if (headless.denialOnStderr?.test(line)) outcome.denied++;
      },
    });

    const brief = (cause: string) => clip(oneLine(redact(cause)), CAUSE_LENGTH);
    if (outcome.error) throw new Failure(`${label} failed: ${brief(outcome.error)}`);
    if (result.exitCode !== 0) {
      // A failure is sent as a notice, so it quotes no row of the conversation.
      const said = errorLine({ ...result, stdout: result.stdout.replace(/^\{.*/gm, "") }, redact);
      throw new ClientExit(`${label} exited with ${result.exitCode}`, brief(said ?? ""));
    }
    if (!outcome.completed) throw new Failure(`${label} exited before it had finished its turn.`);
  });
}

export function readPrompt({ text = "", file }: PromptSettings): string {
  if (file === undefined) return text;
  const stored = readDocument(file)?.replace(/\r\n?/g, "\n").trim();
  if (stored === undefined) throw new Failure(`The prompt file ${file} does not exist.`);
  if (stored === "") throw new Failure(`The prompt file ${file} is empty.`);
  if (isMisdecoded(stored)) throw new Failure(`The prompt file ${file} is not UTF-8 text. Save it as UTF-8.`);
  return stored;
}
