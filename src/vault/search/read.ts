import fs from "node:fs";
import { Failure, tolerate } from "../../base/errors.ts";
import { isUtf16, MAX_START_BYTES, readStart } from "../scan.ts";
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

function readContent(file: string): Buffer {
  const start = readStart(file);
  if (start.length < MAX_START_BYTES) return start;
  if (fs.statSync(file).size <= MAX_FILE_BYTES) return fs.readFileSync(file);
  throw new Failure(`${file} is over the limit of 64 MB, so it was not searched.`);
}
