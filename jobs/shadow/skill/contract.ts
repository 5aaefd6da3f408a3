// What a skill says about its own intended use. Only the front matter is dependable; the rest is free text.
import path from "node:path";
import { describeOrRethrow, ifReadable, UsageError } from "../../../src/base/errors.ts";
import { asObject, asString, type JsonObject } from "../../../src/base/json.ts";
import { isWithin } from "../../../src/base/paths.ts";
import { clip, isMisdecoded } from "../../../src/base/text.ts";
import { listNames, readDocument, realPath } from "../../../src/os/files.ts";
import type { Redact } from "../../../src/redact/redactor.ts";
import { findFrontmatter, parseProperties } from "../../../src/vault/frontmatter.ts";
import { skillFileIn } from "./lookup.ts";

const POLICY_FILE = "agents/openai.yaml";
const RESOURCE_FOLDERS = ["scripts", "references", "assets"];
const MAX_LISTED = 50;
const MAX_SHOWN_CHARS = 40_000;
const PARTS: Record<string, RegExp> = {
  triggers: /(?<!anti-)trigger|when to use/i,
  "non-goals": /non-goal|anti-trigger|when not|do not use/i,
  inputs: /input/i,
  workflow: /workflow|steps|process|instructions/i,
  outputs: /output/i,
  validation: /validat|verif|quality/i,
  guardrails: /guardrail|constraint|boundar/i,
};

/** A skill that cannot be read, or is over 10 MB, is bad usage. */
export function readContract(folder: string) {
  const file = skillFileIn(folder);
  const text = file && readText(file);
  if (!file || !text?.trim()) throw new UsageError(`${file ?? path.join(folder, "SKILL.md")} is empty or missing.`);
  if (text.includes("\0")) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const { fields, body } = splitFrontMatter(text);
  const others = [POLICY_FILE, "AUTO.md"].map((name) => ({ path: name, text: readText(path.join(folder, name)) }));
  const policy = asObject(parseProperties(others[0]?.text ?? "")?.policy);
  const headings = body.match(/^#{1,6} .{1,200}/gm)?.join("\n") ?? "";
  const alias = asString(fields.name)?.trim();
  const mentioned = new Set(body.match(/(?<=(?:^|[\s`(])\$)[a-z][a-z0-9-]{1,63}\b/g));
  const filesIn = (name: string) => listNames(path.join(folder, name)).map((file) => `${name}/${file}`);
  return {
    alias,
    purpose: asString(fields.description)?.trim() ?? /^[^#\s].*/m.exec(body)?.[0],
    /** The parts of a contract that the skill has a heading for. */
    covers: Object.keys(PARTS).filter((part) => PARTS[part]?.test(headings)),
    /** Other skills that it hands work to. */
    companions: [...mentioned].filter((name) => name !== alias && name !== path.basename(folder)).slice(0, MAX_LISTED),
    resources: RESOURCE_FOLDERS.flatMap(filesIn).slice(0, MAX_LISTED),
    explicitOnly: policy.allow_implicit_invocation === false || fields["disable-model-invocation"] === true,
    /** SKILL.md, then the other files that state its rules. */
    documents: [{ path: path.basename(file), text }, ...others.filter((other) => other.text !== "")],
  };
}

/** `header` is the front matter's text, and empty if there is none. */
export function splitFrontMatter(text: string): { header: string; fields: JsonObject; body: string } {
  const normal = text.replace(/\r\n?/g, "\n").trimStart();
  const bounds = findFrontmatter(normal);
  if (!bounds) return { header: "", fields: {}, body: normal };
  const header = normal.slice(bounds.start, bounds.end);
  const body = normal.slice(bounds.end).replace(/.*\n?/, "");
  return { header, fields: parseProperties(header) ?? parseLoosely(header), body };
}

/** The clients accept `description: Use when: …`, which is not YAML. */
function parseLoosely(header: string): JsonObject {
  const pairs = [...header.matchAll(/^([\w-]+):(.*)$/gm)].map(([, key, value = ""]) => [key, value.trim()]);
  return Object.fromEntries(pairs.map(([key, value]) => [key, value === "true" || value]));
}

/** Empty if there is no such file. */
function readText(file: string): string {
  try {
    return readDocument(file)?.replace(/\r\n?/g, "\n") ?? "";
  } catch (error) {
    throw new UsageError(describeOrRethrow(error));
  }
}

/** The skill as a model sees it: its documents, each other file that still fits whole, and the names of the rest. */
export function describeSkill(dir: string, redact: Redact): string {
  const { documents, resources } = readContract(dir);
  const section = (name: string, text: string) => redact(`## ${name}\n\n${text}`);
  let shown = clip(documents.map(({ path, text }) => section(path, text)).join("\n\n"), MAX_SHOWN_CHARS);
  const unshown: string[] = [];
  for (const name of resources) {
    const text = readResource(dir, name, MAX_SHOWN_CHARS - shown.length);
    if (text === undefined) unshown.push(name);
    else shown += `\n\n${section(name, text)}`;
  }
  return unshown.length > 0 ? `${shown}\n\n${section("Other files, not shown", unshown.join("\n"))}` : shown;
}

/** Hidden files, and links that lead out of the skill, may hold secrets, so a model does not see them. */
function readResource(dir: string, name: string, maxBytes: number): string | undefined {
  const file = realPath(path.join(dir, name));
  if (path.basename(file).startsWith(".") || !isWithin(realPath(dir), file)) return undefined;
  const text = ifReadable(() => readDocument(file, maxBytes));
  return text === undefined || isMisdecoded(text) ? undefined : text.replace(/\r\n?/g, "\n");
}
