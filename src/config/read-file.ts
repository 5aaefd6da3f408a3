// Turns a config file of any format into an unchecked value.
import fs from "node:fs";
import path from "node:path";
import { cosmiconfig, type Loader } from "cosmiconfig";
import { describeError, Failure, ifReadable } from "../base/errors.ts";
import { asObject } from "../base/json.ts";
import { clip, escapeRegExp, isMisdecoded, oneLine } from "../base/text.ts";
import { readDocument, workingDirectory } from "../os/files.ts";
import { ConfigError } from "./config.ts";
import { contain, importScript, type ScriptOptions } from "./import-script.ts";
import { CONFIG_EXTENSIONS } from "./locate.ts";
import { suggest } from "./suggest.ts";

/** cosmiconfig follows `$import`, refuses cycles and merges the files. Each format is read by `parse`. */
export async function readConfigFile(file: string, options: ScriptOptions): Promise<unknown> {
  const problemIn = (source: string, error: unknown) => {
    if (error instanceof ConfigError) return error;
    const problem = describeError(error).replace(`${source} is`, "It is");
    return new ConfigError(file, source === file ? problem : `$import ${source}: ${problem}`);
  };
  // cosmiconfig would pass over an empty file, and read one of any size or kind.
  const check = (source: string) => {
    try {
      readText(source);
    } catch (error) {
      throw problemIn(source, error);
    }
  };
  const load: Loader = async (source) => {
    const value = await parse(source, options).catch((error) => Promise.reject(problemIn(source, error)));
    for (const name of [asObject(value).$import].flat()) {
      if (typeof name === "string") check(path.resolve(path.dirname(source), name));
    }
    return value;
  };
  check(file);
  const found = await createExplorer(load)
    .load(file)
    .catch((error) => Promise.reject(problemIn(file, error)));
  return found?.config;
}

function createExplorer(load: Loader) {
  // Creating an explorer reads the working directory, and runs any .config/config.js that it finds there.
  const cwd = workingDirectory();
  process.chdir("/");
  try {
    const loaders = Object.fromEntries([...CONFIG_EXTENSIONS, "noExt", "default"].map((ending) => [ending, load]));
    return cosmiconfig("agentcron", { loaders, cache: false });
  } finally {
    process.chdir(cwd);
  }
}

function readText(file: string): string {
  const text = readDocument(file);
  if (text === undefined) {
    const target = ifReadable(() => fs.readlinkSync(file));
    if (target) throw new Failure(`It is a link to ${target}, which is not there. Repair or remove the link.`);
    throw new Failure(
      "There is no such file. Correct the path, or run `agentcron init`. If you moved the installed config, run `agentcron install --config FILE`.",
    );
  }
  if (isMisdecoded(text)) throw new Failure("It is not UTF-8 text. Save it as UTF-8.");
  // Reading a half-saved file as "no settings" would save the very sessions that it excludes.
  if (text.trim() === "") throw new Failure("It is empty. Add your settings, or delete it to use the defaults.");
  return text;
}

async function parse(file: string, options: ScriptOptions): Promise<unknown> {
  options.onSource(file);
  const extension = path.extname(file).toLowerCase();
  if (!CONFIG_EXTENSIONS.includes(extension))
    throw new Failure(`Its name must end in ${CONFIG_EXTENSIONS.join(", ")}.`);
  if (extension === ".json") return parseJson(readText(file));
  if (extension.startsWith(".y")) return parseYaml(readText(file));
  if (!file.endsWith(extension))
    throw new Failure(`Node tells scripts by their ending. Rename it to end in ${extension}.`);
  return runScript(file, options);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // Some of these messages quote the file, which may hold a secret.
    const cause = describeError(error).replace(/, (\.\.\.)?".*$| in JSON.*$/s, "");
    const position = /at position (\d+)/.exec(describeError(error))?.[1];
    const where = position ? ` on line ${text.slice(0, Number(position)).split("\n").length}` : "";
    const fix = "JSON takes double quotes, and no comments or trailing commas.";
    throw new Failure(`Bad JSON${where}: ${oneLine(cause)}. ${fix}`);
  }
}

async function parseYaml(text: string): Promise<unknown> {
  const { load } = await import("js-yaml");
  try {
    return load(text);
  } catch (error) {
    const { reason = describeError(error), mark } = error as { reason?: string; mark?: { line: number } };
    const where = mark ? ` on line ${mark.line + 1}` : "";
    throw new Failure(`Bad YAML${where}: ${reason}. Indent with spaces, and quote a value that starts with * or @.`);
  }
}

async function runScript(file: string, options: ScriptOptions): Promise<unknown> {
  const exported = await contain(() => importScript(file, options)).catch((error) => {
    throw error instanceof Failure ? error : new Failure(explainThrow(error, file, Object.keys(options.api)));
  });
  // Node gives a script that exports nothing an empty default.
  if (exported === undefined || !readText(file).includes("export"))
    throw new Failure("It has no default export. Write `export default defineConfig({ ... })`.");
  return exported;
}

function explainThrow(error: unknown, file: string, exports: string[]): string {
  const message = describeError(error).replace(/\nRequire stack:.*/s, "");
  const missing = /_agentcron\d*\.(\w+)\)? is not a function/.exec(message)?.[1];
  if (missing) return `agentcron exports no "${missing}". ${suggest(missing, exports)}`;
  const frames = error instanceof Error ? (error.stack ?? "") : "";
  const line = frames.includes(`${file}:`) ? Number.parseInt(frames.split(`${file}:`)[1] ?? "", 10) : undefined;
  const cause = clip(oneLine(message.replace(new RegExp(`${escapeRegExp(file)}:[\\d:]+`), "")), 2000);
  return `Loading it failed${line ? ` on line ${line}` : ""}: ${cause.replace(/\.$/, "")}. Correct that, then check with \`agentcron status\`.`;
}
