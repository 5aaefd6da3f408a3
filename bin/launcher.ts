// dist/agentcron.js: runs the bundles from V8's code cache, since compiling is a third of what a tick costs.
// Each command's cache holds only the functions that it has run, so code for other jobs and agents is never even parsed.
// Node has something like this built in only from version 22.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { ifReadable } from "../src/base/errors.ts";
import { machinePath } from "../src/base/paths.ts";
import { listFolder, writePrivate } from "../src/os/files.ts";
import { WORKER_COMMAND } from "../src/runner/protocol.ts";

/** Set by the build: a hash of all the bundles. V8 itself compares only the length of the source. */
declare const BUILD_ID: string;

/** A process that imports this many times as much as the one that made the cache makes it again. */
const GROWTH = 1.2;

const [command = "", detail = ""] = process.argv.slice(2);
const buildName = `${BUILD_ID}-${process.version}-${process.arch}`;
const buildFolder = machinePath(["code-cache", buildName]);
const role = command === "tick" || command === WORKER_COMMAND ? `${command}_${detail}` : command;
const roleName = `for_${role.replace(/[^\w-]/g, "").slice(0, 60)}`;
const roleFolder = path.join(buildFolder, roleName);
/** The build fills this. Its cache for `search` also serves any command that has none of its own. */
const prebuiltFolder = path.join(import.meta.dirname, "code-cache", buildName);
const bundles = new Map<string, { script: vm.Script; module: { exports: unknown } }>();
let importCount = 0;

function load(name: string): unknown {
  importCount++;
  if (!name.startsWith("./")) return require(name);
  return (bundles.get(name) ?? runBundle(name)).module.exports;
}

function runBundle(name: string) {
  const filename = path.join(import.meta.dirname, name);
  const source = `(function (exports, require, module, __dirname) {${fs.readFileSync(filename, "utf8")}\n})`;
  const readFrom = (...folder: string[]) => ifReadable(() => fs.readFileSync(cacheOf(name, path.join(...folder))));
  const cachedData =
    readFrom(roleFolder) ?? readFrom(prebuiltFolder, roleName) ?? readFrom(prebuiltFolder, "for_search");
  const bundle = { script: new vm.Script(source, { filename, cachedData }), module: { exports: {} } };
  bundles.set(name, bundle);
  bundle.script.runInThisContext()(bundle.module.exports, load, bundle.module, path.dirname(filename));
  return bundle;
}

function cacheOf(bundle: string, folder = roleFolder): string {
  return path.join(folder, path.basename(bundle, ".js"));
}

function updateCache(): void {
  const countFile = path.join(roleFolder, "imports");
  if (importCount < GROWTH * Number(ifReadable(() => fs.readFileSync(countFile, "utf8")))) return;
  const allBuilds = path.dirname(buildFolder);
  for (const folder of listFolder(allBuilds).map(({ name }) => path.join(allBuilds, name))) {
    if (folder !== buildFolder) fs.rmSync(folder, { recursive: true, force: true });
  }
  for (const [name, { script }] of bundles) writePrivate(cacheOf(name), script.createCachedData());
  writePrivate(countFile, String(importCount));
}

// The timer starts the cache, so a machine that only tries agentcron out is left without one.
if (role === "tick_--detach" || fs.existsSync(buildFolder)) {
  if (!process.argv.includes("--dry-run")) process.once("exit", (code) => code === 0 && ifReadable(updateCache));
  load("./main.js");
} else if (fs.existsSync(prebuiltFolder)) {
  load("./main.js");
} else {
  require(path.join(import.meta.dirname, "main.js"));
}
