import { Failure } from "../../src/base/errors.ts";
import { readDocument } from "../../src/os/files.ts";
import type { PromptSettings } from "./options.ts";

export function readPrompt({ text = "", file }: PromptSettings): string {
  if (file === undefined) return text;
  const stored = readDocument(file)?.replace(/\r\n?/g, "\n").trim();
  if (stored === undefined) throw new Failure(`The prompt file ${file} does not exist.`);
  if (stored === "") throw new Failure(`The prompt file ${file} is empty.`);
  if (/[\0\ufffd]/.test(stored)) throw new Failure(`The prompt file ${file} is not UTF-8 text. Save it as UTF-8.`);
  return stored;
}
