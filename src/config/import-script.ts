// Runs a TypeScript or JavaScript config, which may import `agentcron` with no node_modules near it.
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti, TransformOptions } from "jiti";
import { Failure, tolerate } from "../base/errors.ts";
import { shortHash } from "../base/hash.ts";
import { machinePath } from "../base/paths.ts";
import { afterAwake } from "../os/awake-timer.ts";
import { peekText, readDocument, writePrivate } from "../os/files.ts";
import { LOAD_LIMIT_MS, stillLoading } from "./config.ts";

export interface ScriptOptions {
  api: Record<string, unknown>;
  /** Reads the cache of compiled files, but does not add to it. */
  readOnly: boolean;
  /** Hears of each file that the config is made from. */
  onSource(file: string): void;
}

export const COMPILED_FOLDER = "compiled";
const IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`]([./#][^"'`\n]*|file:[^"'`\n]*)/g;

/** Gives the default export or `module.exports`, and undefined if there is neither. */
export async function importScript(file: string, { api, readOnly, onSource }: ScriptOptions): Promise<unknown> {
  const { createJiti } = await import("jiti");
  // jiti's own cache is world-readable and cannot be made read-only, so this one stands in for it.
  const transform = (options: TransformOptions) => {
    if (options.filename) onSource(options.filename);
    // One entry for each file, so that a secret taken out of a config does not live on in an older copy.
    const { source, ...rest } = options;
    const cached = machinePath([COMPILED_FOLDER, `v1-${shortHash(JSON.stringify(rest), 24)}.js`]);
    const seal = `\n// compiled from ${shortHash(source, 24)}\n`;
    const known = readDocument(cached, Number.POSITIVE_INFINITY);
    if (known?.endsWith(seal)) return { code: known };
    const code = `${createJiti(file, { fsCache: false }).transform(options)}${seal}`;
    // Without the cache, the next load is only slower.
    if (!readOnly) tolerate(() => writePrivate(cached, code));
    return { code };
  };
  const jiti = createJiti(file, { fsCache: false, virtualModules: { agentcron: api }, transform });
  for (const source of importedFiles(file, jiti)) onSource(source);
  const loadedBefore = new Set(Object.keys(jiti.cache));
  const exported = Object(await jiti.import(file));
  // JSON and CommonJS need no compiling, so `transform` has not seen them.
  for (const name of Object.keys(jiti.cache)) {
    if (!loadedBefore.has(name) && !name.includes("/node_modules/")) onSource(name);
  }
  if (Object.hasOwn(exported, "default")) return exported.default;
  const isEsModule = exported.__esModule || exported[Symbol.toStringTag] === "Module";
  return isEsModule || Object.keys(exported).length === 0 ? undefined : exported;
}

/** The user's own files that a script imports, however indirectly. Node does not tell which ES modules it loads. */
function importedFiles(script: string, jiti: Jiti): Set<string> {
  const files = new Set([script]);
  const links: string[] = [];
  for (const file of files) {
    const text = peekText(file);
    for (const [, name = ""] of text.matchAll(IMPORT)) {
      // The path as it is written may be a link that an edit points elsewhere.
      if (path.extname(name)) links.push(path.resolve(path.dirname(file), name));
      const url = jiti.esmResolve(name, { parentURL: pathToFileURL(file), try: true });
      if (url?.startsWith("file:") && !url.includes("/node_modules/")) files.add(fileURLToPath(url));
    }
  }
  return new Set([...files, ...links]);
}

/**
 * A script config runs inside the runner, which has to outlive its mistakes to take the snapshot and report them. This
 * turns a wait without end, `process.exit` and an error that nothing catches into a rejection.
 */
export async function contain<T>(load: () => Promise<T>): Promise<T> {
  let fail: (error: unknown) => void = () => {};
  const failed = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const cancelTimer = afterAwake(LOAD_LIMIT_MS, () => fail(new Failure(stillLoading(LOAD_LIMIT_MS))));
  const { exit } = process;
  process.exit = () => {
    throw new Error("it called process.exit()");
  };
  process.on("uncaughtException", fail);
  try {
    // Node reports a promise that was rejected and not awaited only in the next turn.
    return await Promise.race([load().finally(() => nextTurn()), failed]);
  } finally {
    process.off("uncaughtException", fail);
    process.exit = exit;
    cancelTimer();
  }
}
