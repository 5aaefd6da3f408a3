// The socket on which a client takes messages from other sessions. Its format is unpublished, and it gives no answer.
import net from "node:net";
import path from "node:path";
import { describeError, Failure } from "../../../base/errors.ts";
import { asString, parseObject } from "../../../base/json.ts";
import { readDocument } from "../../../os/files.ts";
import type { Channel } from "../../client.ts";
import { readTail } from "../../peek.ts";

export const inbox: Channel = {
  async send({ dir, pid, sessionId, text, signal }) {
    const pidFile = parseObject(readDocument(path.join(dir, "sessions", `${pid}.json`)) ?? "");
    const socket = pidFile?.sessionId === sessionId && asString(pidFile.messagingSocketPath);
    if (!socket) throw new Failure("The prompt was not sent: this Claude Code has no inbox. Upgrade it.");
    const line = `${JSON.stringify({ type: "user", message: { role: "user", content: text } })}\n`;
    await new Promise<void>((resolve, reject) => {
      const connection = net.connect({ path: socket, signal }, () => connection.end(line, resolve).unref());
      connection.on("error", (error) => reject(new Failure(`Claude's inbox failed: ${describeError(error)}`)));
    });
  },
  locate({ transcript, text, sentMs }) {
    const rows = readTail(transcript).filter(({ timestamp }) => Date.parse(String(timestamp)) >= sentMs);
    if (rows.some(({ type, content }) => type === "queue-operation" && content === text)) return "queued";
    const isHeld = rows.some(({ type, content }) => type === "system" && /^Held peer message/.test(String(content)));
    return isHeld ? "held" : undefined;
  },
  limitMenu: /\d\. Stop and wait for limit to reset.*esc to cancel\s*$/is,
};
