import type { Headless, HeadlessOutcome, HeadlessRequest } from "../../src/agents/agent.ts";
import { agentOf } from "../../src/agents/registry.ts";
import { homeVariableValue, withoutCallerVariables } from "../../src/agents/sources.ts";
import { MINUTE_MS } from "../../src/base/duration.ts";
import { Failure } from "../../src/base/errors.ts";
import { quoteCommand } from "../../src/base/quote.ts";
import { clip, oneLine } from "../../src/base/text.ts";
import type { WorkContext } from "../../src/context.ts";
import { errorLine, withWorkspace } from "../../src/model/workspace.ts";
import { exec } from "../../src/os/exec.ts";

/** Enough of each stream to explain a client that failed before it printed any JSON. */
const KEPT_OUTPUT_BYTES = 2 ** 20;
const CAUSE_LENGTH = 250;

/** Its message quotes the client, which may name what an excluded project holds. */
export class QuotingFailure extends Failure {
  readonly withoutQuote: string;

  constructor(what: string, quote: string) {
    super(quote ? `${what}: ${quote}` : `${what}.`);
    this.withoutQuote = `${what}: see the job's log`;
  }
}

/** Fills in `outcome` as the client goes, so that the caller knows the session even if this throws. */
export function runClient(
  context: WorkContext,
  request: HeadlessRequest & { agent: string },
  outcome: HeadlessOutcome,
) {
  const { redact, signal, log, settings } = context;
  const { cwd, input, dir } = request;
  const agent = agentOf(request);
  const { label, homeVariable } = agent;
  // The options refuse an agent that has none.
  const headless = agent.headless as Headless;
  const brief = (cause: string) => clip(oneLine(redact(cause)), CAUSE_LENGTH);
  const home = { [homeVariable]: homeVariableValue(agent, dir, process.env, settings.home) };
  return withWorkspace({ name: request.agent, cwd, redact, signal, timeoutMs: MINUTE_MS }, async (workspace) => {
    const { argv, env, hasNoShell, cleanUp } = await headless.launch(request, workspace);
    outcome.hasNoShell = hasNoShell;
    log.debug(`Running ${quoteCommand(argv)}`);
    const result = await exec(argv, {
      cwd,
      input,
      signal,
      maxOutputBytes: KEPT_OUTPUT_BYTES,
      env: { ...withoutCallerVariables(process.env), ...home, ...env },
      onRow(row) {
        const { trouble } = outcome;
        headless.read(row, outcome);
        if (outcome.trouble && outcome.trouble !== trouble) log.info(`${label}: ${brief(outcome.trouble)}`);
      },
      onLine(line, stream) {
        if (stream === "stdout") return;
        log.info(`stderr: ${redact(line)}`);
        if (headless.denialOnStderr?.test(line)) outcome.denied++;
      },
    })
      .catch((error) => {
        if (!signal.aborted || !outcome.trouble) throw error;
        throw new Failure(`${error.message}. ${label} was still trying: ${brief(outcome.trouble)}`);
      })
      .finally(cleanUp);

    if (outcome.error) throw new Failure(`${label} failed: ${brief(outcome.error)}`);
    if (result.exitCode !== 0) {
      // A failure is sent as a notice, so it quotes no row of the conversation.
      const said = errorLine({ ...result, stdout: result.stdout.replace(/^\{.*/gm, "") }, redact);
      throw new QuotingFailure(`${label} exited with ${result.exitCode}`, brief(said ?? ""));
    }
    if (!outcome.completed) throw new Failure(`${label} exited before it had finished its turn.`);
  });
}
