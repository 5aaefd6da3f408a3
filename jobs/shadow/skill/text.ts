// A skill as a model is shown it. It can only judge or edit a file whose text it has seen.
import path from "node:path";
import { ifReadable } from "../../../src/base/errors.ts";
import { isWithin } from "../../../src/base/paths.ts";
import { clip } from "../../../src/base/text.ts";
import { readDocument, realPath } from "../../../src/os/files.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import { readContract } from "./contract.ts";

const MAX_LENGTH = 40_000;

/** Its documents, then each script, reference and asset that still fits whole, then the names of the rest. */
export function describeSkill(dir: string, redact: Redact): string {
  const { documents, resources } = readContract(dir);
  const section = (name: string, text: string) => redact(`## ${name}\n\n${text}`);
  let shown = clip(documents.map(({ path, text }) => section(path, text)).join("\n\n"), MAX_LENGTH);
  const unshown: string[] = [];
  for (const name of resources) {
    const text = readResource(dir, name, MAX_LENGTH - shown.length);
    if (text === undefined) unshown.push(name);
    else shown += `\n\n${section(name, text)}`;
  }
  return unshown.length > 0 ? `${shown}\n\n${section("Other files, not shown", unshown.join("\n"))}` : shown;
}

/** Hidden files, and links that lead out of the skill, may hold what is none of the model's business. */
function readResource(dir: string, name: string, maxBytes: number): string | undefined {
  const file = realPath(path.join(dir, name));
  if (path.basename(file).startsWith(".") || !isWithin(realPath(dir), file)) return undefined;
  const text = ifReadable(() => readDocument(file, maxBytes));
  return text === undefined || /[\0\ufffd]/.test(text) ? undefined : text.replace(/\r\n?/g, "\n");
}
