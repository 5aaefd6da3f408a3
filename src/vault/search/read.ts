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

let buffer = Buffer.alloc(0);

/** Good until the next call, since one buffer serves every file. Only a file that fills it is asked for its size. */
function readContent(file: string): Buffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const read = () => buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, 0));
    const content = read();
    if (content.length < buffer.length) return content;
    const { size } = fs.fstatSync(descriptor);
    if (size > MAX_FILE_BYTES) throw new Failure(`${file} is over the limit of 64 MB, so it was not searched.`);
    buffer = Buffer.allocUnsafe(2 * size);
    return read();
  } finally {
    fs.closeSync(descriptor);
  }
}
