import type { Readable } from "node:stream";
import { type JsonObject, parseObject } from "../base/json.ts";

type StreamName = "stdout" | "stderr";
export type LineListener = (line: string, stream: StreamName) => void;

/** Far longer than any line that is shown, so a secret near the start is still whole when it is redacted. */
const MAX_LINE_LENGTH = 64 * 1024;

/** Passes on a program's output line by line. Call the returned function at the end, for a last unfinished line. */
export function followLines(program: Record<StreamName, Readable>, onLine: LineListener): () => void {
  const flushStdout = splitLines(program.stdout, (line) => onLine(line, "stdout"));
  const flushStderr = splitLines(program.stderr, (line) => onLine(line, "stderr"));
  return () => {
    flushStdout();
    flushStderr();
  };
}

/** Passes on each line that is a JSON object, however long. Call the returned function at the end, as above. */
export function followRows(output: Readable, onRow: (row: JsonObject) => void): () => void {
  const decoder = new TextDecoder();
  let unfinished = "";
  const hear = (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const row of lines.map(parseObject)) if (row) onRow(row);
  };
  output.on("data", (chunk: Buffer) => hear(decoder.decode(chunk, { stream: true })));
  return () => hear("\n");
}

/** Drops blank lines. A private key stays in one piece, because redaction could not recognise its lines one by one. */
function splitLines(output: Readable, onLine: (line: string) => void): () => void {
  const decoder = new TextDecoder();
  let pending = "";
  const append = (text: string) => {
    pending += text.slice(0, Math.max(0, MAX_LINE_LENGTH - pending.length));
  };
  const flush = () => {
    if (pending.trim()) onLine(pending.trimEnd());
    pending = "";
  };
  const isInsideKey = () =>
    pending.length < MAX_LINE_LENGTH &&
    /-----BEGIN [A-Z ]{0,40}PRIVATE KEY/.test(pending) &&
    !pending.includes("-----END ");
  output.on("data", (chunk: Buffer) => {
    const [rest = "", ...lines] = decoder.decode(chunk, { stream: true }).split(/\r\n?|\n/);
    append(rest);
    for (const line of lines) {
      if (isInsideKey()) append("\n");
      else flush();
      append(line);
    }
  });
  return flush;
}
