// Most of a rollout is tool output, sealed reasoning and second copies of messages.
import { type JsonObject, parseObject } from "../../base/json.ts";
import { BLANK_ROW, endOfString } from "../../sessions/rows.ts";

const HEAD_BYTES = 512;
const ENVELOPE = /^\{"timestamp":"[^"\\]*",(?:"ordinal":\d+,)?/.source;
const UNUSED_ROW = new RegExp(
  `${ENVELOPE}"type":"(?:event_msg","payload":\\{"type":"agent_reasoning"|response_item","payload":\\{"type":` +
    `"(?:reasoning"|message",(?:"id":"[^"\\\\]*",)?"role":"(?:assistant|developer)"))`,
);
/** Up to where the header that gives the exit code ends. */
const OUTPUT_HEADER = new RegExp(
  `${ENVELOPE}"type":"response_item","payload":\\{"type":"function_call_output",[^{}]*?"output":"[^"{]*?\\\\nOutput:`,
);
const ROW_OPENING = Buffer.from('{"timestamp"');
const CLOSING_BRACE = 0x7d;

/** Undefined for a line that must be read whole, and for any layout but the client's own. */
export function skimRow(bytes: Buffer): JsonObject | undefined {
  const head = bytes.toString("latin1", 0, HEAD_BYTES);
  if (UNUSED_ROW.test(head)) {
    const isTorn = bytes.at(-1) !== CLOSING_BRACE || bytes.includes(ROW_OPENING, 1);
    return isTorn ? undefined : BLANK_ROW;
  }
  const headerEnd = OUTPUT_HEADER.exec(head)?.[0].length;
  const outputEnd = headerEnd === undefined ? -1 : endOfString(bytes, headerEnd);
  if (outputEnd < 0) return undefined;
  return parseObject(bytes.toString("utf8", 0, headerEnd) + bytes.toString("utf8", outputEnd));
}
