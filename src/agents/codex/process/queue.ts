// `codex queue` adds an ordinary turn to a thread, also when its client runs without the daemon.
import { MINUTE_MS } from "../../../base/duration.ts";
import { Failure } from "../../../base/errors.ts";
import { ask } from "../../../os/exec.ts";
import type { Channel } from "../../client.ts";

export const queue: Channel = {
  async send({ dir, sessionId, text, env, signal }) {
    const argv = ["codex", "queue", "--thread", sessionId, `--message=${text}`];
    const { ok, complaint } = await ask(argv, { cwd: dir, env, signal, timeoutMs: MINUTE_MS });
    if (!ok) throw new Failure(`\`codex queue\` failed: ${complaint}`);
  },
  // The command succeeds only once the message is in the queue. That stands still after an interrupted turn.
  locate: () => "queued",
};
