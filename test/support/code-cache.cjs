// Preloaded into the executable: loads the bundles from V8's code cache, which saves two fifths of each start.
// Run as a program, it fills that cache. The tests of the package and of the real clients do without it.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const vm = require("node:vm");

const ROOT = path.resolve(__dirname, "../..");
const FOLDER = path.join(ROOT, "node_modules/.cache/agentcron", process.version);
const BUNDLE_FOLDERS = ["dist", "dist/lib", "node_modules/jiti/dist"].map((name) => path.join(ROOT, name));

/** V8 compares only the length of the source, so the name says which build the cache is for. */
function cacheOf(file) {
  const { ino, mtimeMs } = fs.statSync(file);
  return path.join(FOLDER, `${path.basename(file)}-${ino}-${mtimeMs}`);
}

function compile(file, cachedData) {
  const source = fs.readFileSync(file, "utf8").replace(/^#!.*/, "");
  return new vm.Script(Module.wrap(source), { filename: file, cachedData });
}

function fillCache() {
  const { setFlagsFromString } = require("node:v8");
  const files = BUNDLE_FOLDERS.flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)));
  const bundles = files.filter((file) => /\.c?js$/.test(file));
  fs.mkdirSync(FOLDER, { recursive: true });
  for (const cache of fs.readdirSync(FOLDER).map((name) => path.join(FOLDER, name))) {
    if (!bundles.map(cacheOf).includes(cache)) fs.rmSync(cache, { force: true });
  }
  for (const file of bundles.filter((bundle) => !fs.existsSync(cacheOf(bundle)))) {
    // Compiles every function now. V8 accepts a cache only under the flags that it was saved with.
    setFlagsFromString("--no-lazy");
    const script = compile(file);
    setFlagsFromString("--lazy");
    fs.writeFileSync(`${FOLDER}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${FOLDER}.${process.pid}`, cacheOf(file));
  }
}

function useCache() {
  const loadPlainly = Module._extensions[".js"];
  Module._extensions[".js"] = (module, file) => {
    if (!fs.existsSync(cacheOf(file))) return loadPlainly(module, file);
    const run = compile(file, fs.readFileSync(cacheOf(file))).runInThisContext();
    run.call(module.exports, module.exports, Module.createRequire(file), module, file, path.dirname(file));
  };
}

if (require.main === module) fillCache();
else useCache();
