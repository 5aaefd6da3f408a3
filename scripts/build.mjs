// Bundles the product into dist/, for a quick start: agentcron starts every minute, and twice for each run.
//
// It is CommonJS, which Node loads several times faster than ES modules. Our own code is one file, in which a module
// runs only once it is imported. Each library is a file of its own, which is not even read until then.
import { hash } from "node:crypto";
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { precompile } from "./precompile.mjs";

/** Only these stay in node_modules: jiti loads parts of itself by path. Whatever else the sources import is bundled. */
const { dependencies } = JSON.parse(fs.readFileSync("package.json", "utf8"));
const ZOD_PARTS = path.resolve("scripts/zod-parts.mjs");
const SHARED = {
  bundle: true,
  write: false,
  platform: "node",
  target: "node20.19",
  metafile: true,
  logLevel: "warning",
};
const COMMON_JS = {
  ...SHARED,
  format: "cjs",
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  lineLimit: 160,
};

const DIRNAME = { "import.meta.dirname": "__dirname" };

const libraries = new Set();
const own = await Promise.all([
  build({
    ...COMMON_JS,
    entryPoints: ["./bin/agentcron.ts"],
    outfile: "dist/main.js",
    banner: { js: '"use strict";' },
    define: DIRNAME,
    logOverride: { "import-is-undefined": "error" },
    plugins: [{ name: "libraries", setup: pointAtLibraryFiles }],
  }),
  build({ ...SHARED, format: "esm", entryPoints: ["index.ts"], outfile: "dist/index.mjs" }),
]);
const bundles = await Promise.all([...libraries].map(bundleLibrary));
const code = [...own, ...bundles].flatMap(({ outputFiles }) => outputFiles);
const buildId = hash(
  "sha256",
  code
    .map(({ text }) => text)
    .sort()
    .join(),
).slice(0, 12);
const launcher = await build({
  ...COMMON_JS,
  entryPoints: ["./bin/launcher.ts"],
  outfile: "dist/agentcron.js",
  banner: { js: '#!/usr/bin/env node\n"use strict";' },
  define: { ...DIRNAME, BUILD_ID: JSON.stringify(buildId) },
});
writeDist([
  ...code,
  ...launcher.outputFiles,
  { path: path.resolve("dist/package.json"), text: '{ "type": "commonjs" }\n' },
  { path: path.resolve("dist/lib/LICENSES.txt"), text: packagesIn(bundles).map(noticeOf).join("\n\n") },
]);
precompile(buildId);

/** Leaves alone what has not changed, so that a second build does not disturb tests that are running. */
function writeDist(files) {
  fs.mkdirSync("dist/lib", { recursive: true });
  for (const file of fs.readdirSync("dist/lib").map((name) => path.resolve("dist/lib", name))) {
    if (!files.some((wanted) => wanted.path === file)) fs.rmSync(file);
  }
  for (const { path: file, text: built } of files) {
    const text = withoutCopiesOfBuiltins(file.endsWith("main.js") ? inAscii(built) : built);
    if (!fs.existsSync(file) || fs.readFileSync(file, "utf8") !== text) fs.writeFileSync(file, text);
  }
  fs.chmodSync("dist/agentcron.js", 0o755);
}

/** esbuild leaves regular expressions as typed, and one such character makes V8 keep the whole file at two bytes each. */
function inAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For each `import fs from "node:fs"`, esbuild defines a getter for every member of fs. That adds up to a tenth of a tick. */
function withoutCopiesOfBuiltins(code) {
  const wrapped = /__toESM\(\s*(require\(\s*"node:[\w/]+"\s*\))\s*(?:,\s*1\s*)?\)/g;
  return code.replace(wrapped, "({__proto__:$1,default:$1})");
}

function pointAtLibraryFiles({ onResolve }) {
  onResolve({ filter: /^[^./]/ }, ({ path: name, importer }) => {
    if (isBuiltin(name) || name in dependencies) return { external: true };
    if (name === "zod" && importer !== ZOD_PARTS) return { path: ZOD_PARTS };
    libraries.add(name);
    return { path: `./${fileOf(name)}`, external: true };
  });
}

function fileOf(library) {
  return `lib/${library.replaceAll("/", "-")}.js`;
}

function bundleLibrary(name) {
  const contents = `module.exports = require(${JSON.stringify(name === "zod" ? ZOD_PARTS : name)});`;
  const stdin = { contents, resolveDir: "." };
  // cosmiconfig's own TypeScript loader, which we replace, asks for the compiler.
  return build({ ...COMMON_JS, minify: true, stdin, outfile: `dist/${fileOf(name)}`, external: ["typescript"] });
}

function packagesIn(results) {
  const files = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = files.map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
  return [...new Set(folders)].filter(Boolean).sort();
}

function noticeOf(folder) {
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [`==== ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
