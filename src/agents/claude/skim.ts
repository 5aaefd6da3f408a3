// Two thirds of a transcript is tool output, stored twice, and all that we want of it is that it arrived.
import { asArray, asObject, type JsonObject, parseObject } from "../../base/json.ts";
import { endOfString } from "../../sessions/rows.ts";

/** Below this, parsing the whole line is no slower. */
const MIN_BYTES = 1200;
const MIN_IMAGE_BYTES = 16_384;
const IMAGE_OPENING = /"type":"image","source":\{"type":"base64","media_type":"[\w/+]+","data":"/;
const HEAD_BYTES = 800;
const OUTPUT_OPENING = '"type":"tool_result","content":"';
const COPY_OPENING = Buffer.from(',"toolUseResult":');
const ENVELOPE_OPENING = Buffer.from(',"userType":');
/** The end of a row's first key, `parentUuid`. A search that starts with a rare letter is several times faster. */
const ROW_OPENING = Buffer.from('Uuid":');
const BRANCH_KEY = Buffer.from('"gitBranch":');
const NEEDED_KEYS = ["uuid", "timestamp", "isSidechain", "cwd", "sessionId", "version"];

/** A row without its bulk. Undefined if it has none, or must be read whole. */
export function skimRow(bytes: Buffer): JsonObject | undefined {
  return skimToolResult(bytes) ?? (bytes.length < MIN_IMAGE_BYTES ? undefined : skimImage(bytes));
}

/** A row less the data of its first picture. A quote inside a string is escaped, so no text can pass for the opening. */
function skimImage(bytes: Buffer): JsonObject | undefined {
  const opening = IMAGE_OPENING.exec(bytes.toString("latin1", 0, MIN_IMAGE_BYTES));
  const dataStart = opening ? opening.index + opening[0].length : -1;
  const dataEnd = dataStart < 0 ? -1 : endOfString(bytes, dataStart);
  const row =
    dataEnd < 0 ? undefined : parseObject(bytes.toString("utf8", 0, dataStart) + bytes.toString("utf8", dataEnd));
  // A tool's arguments could have this form too, and those are shown.
  return row?.type === "user" ? row : undefined;
}

/** The row of a tool's success, less the output. Undefined for any other line, and any layout but the client's own. */
function skimToolResult(bytes: Buffer): JsonObject | undefined {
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
