// dist/agentcron.js: runs the bundles from V8's code cache, since compiling them is a third of what a tick costs.
// Node has this built in only from version 22. The timer's tick fills the cache, and every command reads it.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { ifReadable } from "../src/base/errors.ts";
import { machinePath } from "../src/base/paths.ts";
import { writePrivate } from "../src/os/files.ts";

/** Set by the build: a hash of all the bundles. V8 itself compares only the length of the source. */
declare const BUILD_ID: string;

/** What the timer's processes load, and every command. */
const CACHED_BUNDLES = ["./lib/commander.js", "./lib/croner.js", "./lib/pino.js", "./lib/zod.js", "./main.js"];

const cacheFolder = machinePath(["code-cache", `${BUILD_ID}-${process.version}-${process.arch}`]);
const cacheOf = (bundle: string) => path.join(cacheFolder, path.basename(bundle, ".js"));
const loaded = new Map<string, unknown>();

function load(name: string): unknown {
  if (!CACHED_BUNDLES.includes(name)) return require(name);
  if (!loaded.has(name)) {
    const cachedData = ifReadable(() => fs.readFileSync(cacheOf(name)));
    loaded.set(name, cachedData ? run(compile(name, cachedData)) : require(name));
  }
  return loaded.get(name);
}

function compile(bundle: string, cachedData?: Buffer): vm.Script {
  const filename = path.join(import.meta.dirname, bundle);
  const source = `(function (exports, require, module, __dirname) {${fs.readFileSync(filename, "utf8")}\n})`;
  return new vm.Script(source, { filename, cachedData });
}

function run(script: vm.Script): unknown {
  const module = { exports: {} };
  script.runInThisContext()(module.exports, load, module, import.meta.dirname);
  return module.exports;
}

function fillCache(): void {
  const { setFlagsFromString } = require("node:v8");
  fs.rmSync(path.dirname(cacheFolder), { recursive: true, force: true });
  for (const bundle of CACHED_BUNDLES) {
    // Compiles every function now. V8 accepts a cache only under the flags that it was saved with.
    setFlagsFromString("--no-lazy");
    const script = compile(bundle);
    setFlagsFromString("--lazy");
    writePrivate(cacheOf(bundle), script.createCachedData());
  }
}

const isTimersTick =
  process.argv[2] === "tick" && process.argv[3] === "--detach" && !process.argv.includes("--dry-run");
if (isTimersTick && !fs.existsSync(cacheOf("./main.js"))) process.once("exit", () => ifReadable(fillCache));
load("./main.js");
