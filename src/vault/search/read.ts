import fs from "node:fs";
import { Failure, tolerate } from "../../base/errors.ts";
import { isUtf16 } from "../scan.ts";
import { NoteText } from "./hits.ts";
import { toBytes } from "./terms.ts";

/** Ours go on in parts past 2 MB. */
const MAX_FILE_BYTES = 64 * 2 ** 20;

/** Undefined if the file cannot be read, which `onProblem` hears of. */
export function readText(file: string, onProblem: (message: string) => void): NoteText | undefined {
  const content = tolerate(() => readContent(file), onProblem);
  return (
    content && new NoteText(isUtf16(content) ? toBytes(content.toString("utf16le", 2)) : content.toString("latin1"))
  );
}

const buffer = Buffer.allocUnsafeSlow(2 ** 20);

/** Good until the next call. A buffer of its own for each note would add a fifth to a search. */
function readContent(file: string): Buffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const bytes = fs.readSync(descriptor, buffer, 0, buffer.length, 0);
    if (bytes < buffer.length) return buffer.subarray(0, bytes);
    if (fs.fstatSync(descriptor).size <= MAX_FILE_BYTES) return fs.readFileSync(descriptor);
    throw new Failure(`${file} is over the limit of 64 MB, so it was not searched.`);
  } finally {
    fs.closeSync(descriptor);
  }
}
