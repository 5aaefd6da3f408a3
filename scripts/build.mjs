// Bundles the product into dist/, as CommonJS, which Node loads faster than ES modules. Our own code is split at each
// `import()`, and each library is a file of its own, so that a process reads only what it uses.
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { build, transform } from "esbuild";

/** Only these stay in node_modules: jiti loads parts of itself by path. Whatever else the sources import is bundled. */
const { dependencies } = JSON.parse(fs.readFileSync("package.json", "utf8"));
const NODE = { platform: "node", target: "node20.19", logLevel: "warning" };
const AS_COMMON_JS = { format: "cjs", supported: { "dynamic-import": false }, minifyWhitespace: true, lineLimit: 160 };
const SHARED = { ...NODE, bundle: true, write: false, metafile: true };
const COMMON_JS = { ...SHARED, ...AS_COMMON_JS };

const libraries = new Set();
const own = await Promise.all([
  bundleOwnCode(),
  build({
    ...COMMON_JS,
    entryPoints: ["./bin/launcher.ts"],
    outfile: "dist/agentcron.js",
    banner: { js: "#!/usr/bin/env node" },
    external: ["./main.js"],
  }),
  build({ ...SHARED, format: "esm", entryPoints: ["index.ts"], outfile: "dist/index.mjs" }),
]);
const bundles = await Promise.all([...libraries].map(bundleLibrary));
writeDist([
  ...[...own, ...bundles].flatMap(({ outputFiles }) => outputFiles),
  { path: path.resolve("dist/package.json"), text: '{ "type": "commonjs" }\n' },
  {
    path: path.resolve("dist/lib/LICENSES.txt"),
    text: packagesIn([...own, ...bundles])
      .map(noticeOf)
      .join("\n\n"),
  },
]);

/** esbuild splits only ES modules, so each part is then converted. */
async function bundleOwnCode() {
  const { metafile, outputFiles } = await build({
    ...SHARED,
    format: "esm",
    splitting: true,
    entryPoints: { main: "./bin/agentcron.ts" },
    outdir: "dist",
    define: { "import.meta.dirname": "__dirname" },
    logOverride: { "import-is-undefined": "error" },
    plugins: [{ name: "libraries", setup: pointAtLibraryFiles }],
  });
  const options = { ...NODE, ...AS_COMMON_JS, banner: '"use strict";' };
  const convert = async (file) => ({ path: file.path, text: (await transform(file.text, options)).code });
  return { metafile, outputFiles: await Promise.all(outputFiles.map(convert)) };
}

/** Leaves alone what has not changed, so that a second build does not disturb tests that are running. */
function writeDist(files) {
  fs.mkdirSync("dist/lib", { recursive: true });
  const present = ["dist", "dist/lib"].flatMap((dir) => fs.readdirSync(dir).map((name) => path.resolve(dir, name)));
  const wanted = [...files.map((file) => file.path), path.resolve("dist/lib"), path.resolve("dist/types")];
  for (const file of present) if (!wanted.includes(file)) fs.rmSync(file, { recursive: true });
  const changed = files.filter(
    ({ path: file, text }) => !fs.existsSync(file) || fs.readFileSync(file, "utf8") !== text,
  );
  for (const { path: file, text } of changed)
    fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  // The executable's time tells a tick that agentcron has changed.
  if (changed.length > 0) fs.utimesSync("dist/agentcron.js", new Date(), new Date());
}

function pointAtLibraryFiles({ onResolve }) {
  onResolve({ filter: /^[^./]/ }, ({ path: name }) => {
    if (isBuiltin(name) || name in dependencies) return { external: true };
    // Bundled with our code, it loses the three quarters that we do not use.
    if (name === "zod") return undefined;
    libraries.add(name);
    return { path: `./${fileOf(name)}`, external: true };
  });
}

function fileOf(library) {
  return `lib/${library.replaceAll("/", "-")}.js`;
}

function bundleLibrary(name) {
  const contents = `module.exports = require(${JSON.stringify(name)});`;
  const stdin = { contents, resolveDir: "." };
  return build({
    ...COMMON_JS,
    minify: true,
    stdin,
    outfile: `dist/${fileOf(name)}`,
    // cosmiconfig's own TypeScript loader, which we replace, asks for the compiler.
    external: ["typescript"],
    // pi-tui hands this to createRequire as it loads, and CommonJS has no import.meta.
    define: { "import.meta.url": "__filename" },
  });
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
