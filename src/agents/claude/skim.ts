// Two thirds of a transcript is tool output, stored twice, and all that we want of it is that it arrived.
import { asArray, asObject, type JsonObject, parseObject } from "../../base/json.ts";
import { endOfString } from "../../sessions/rows.ts";

/** Below this, parsing the whole line is no slower. */
const MIN_BYTES = 1200;
const HEAD_BYTES = 800;
const OUTPUT_OPENING = '"type":"tool_result","content":"';
const COPY_OPENING = Buffer.from(',"toolUseResult":');
const ENVELOPE_OPENING = Buffer.from(',"userType":');
const ROW_OPENING = Buffer.from('{"parentUuid"');
const BRANCH_KEY = Buffer.from('"gitBranch":');
const NEEDED_KEYS = ["uuid", "timestamp", "isSidechain", "cwd", "sessionId", "version"];

/** The row of a tool's success, less the output. Undefined for any other line, and any layout but the client's own. */
export function skimToolResult(bytes: Buffer): JsonObject | undefined {
  if (bytes.length < MIN_BYTES) return undefined;
  const opening = bytes.toString("latin1", 0, HEAD_BYTES).indexOf(OUTPUT_OPENING);
  if (opening < 0) return undefined;
  const outputStart = opening + OUTPUT_OPENING.length;
  const outputEnd = endOfString(bytes, outputStart);
  const copyStart = outputEnd < 0 ? -1 : bytes.indexOf(COPY_OPENING, outputEnd);
  // A second row in the line means that this one was torn.
  if (copyStart < 0 || bytes.includes(ROW_OPENING, copyStart)) return undefined;

  // Older clients end the row with the copy, and newer ones put the envelope after it.
  const envelopeStart = bytes.indexOf(ENVELOPE_OPENING, Math.max(copyStart, bytes.length - HEAD_BYTES));
  const rest = bytes.toString("utf8", envelopeStart < 0 ? bytes.length - 1 : envelopeStart);
  const row = parseObject(bytes.toString("utf8", 0, outputStart) + bytes.toString("utf8", outputEnd, copyStart) + rest);
  if (row?.type !== "user" || !NEEDED_KEYS.every((key) => key in row)) return undefined;
  // Some versions write no branch. If the row has one that we cut out with the copy, it is read whole.
  if (!("gitBranch" in row) && bytes.includes(BRANCH_KEY, copyStart)) return undefined;
  const blocks = asArray(asObject(row.message).content);
  const block = asObject(blocks[0]);
  return blocks.length === 1 && block.type === "tool_result" && block.is_error !== true ? row : undefined;
}
