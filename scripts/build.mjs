// Bundles the product into dist/, as CommonJS, which Node loads faster than ES modules. Our own code is split at each
// `import()`, and each library is a file of its own, so that a process reads only what it uses.
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { rolldown } from "rolldown";

/** Only these stay in node_modules: jiti loads parts of itself by path. Whatever else the sources import is bundled. */
const { dependencies } = JSON.parse(fs.readFileSync("package.json", "utf8"));
const SHARED = {
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
  bundle: true,
  write: false,
  metafile: true,
};
const COMMON_JS = { ...SHARED, format: "cjs", supported: { "dynamic-import": false }, lineLimit: 160 };
/**
 * What so many `import()`s need is needed by nearly every process, and loads faster as one file than as dozens.
 * That does not hold for zod, which only a process that checks a config needs.
 */
const COMMON_CODE = { name: "common", minShareCount: 12, test: (id) => !id.includes("/node_modules/zod/") };

const libraries = new Set();
const parts = await splitOwnCode();
const bundles = await Promise.all([
  build({
    ...COMMON_JS,
    entryPoints: ["./bin/launcher.ts"],
    outfile: "dist/agentcron.js",
    banner: { js: "#!/usr/bin/env node" },
    external: ["./main.js"],
  }),
  build({ ...SHARED, format: "esm", entryPoints: ["index.ts"], outfile: "dist/index.mjs" }),
  ...[...libraries].map(bundleLibrary),
]);
const sources = [
  ...parts.flatMap(({ moduleIds }) => moduleIds.map((id) => path.relative(".", id))),
  ...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
];
writeDist([
  ...parts.map(({ fileName, code }) => ({ path: path.resolve("dist", fileName), text: code })),
  ...bundles.flatMap(({ outputFiles }) => outputFiles),
  { path: path.resolve("dist/package.json"), text: '{ "type": "commonjs" }\n' },
  { path: path.resolve("dist/lib/LICENSES.txt"), text: packagesOf(sources).map(noticeOf).join("\n\n") },
]);

/** By rolldown, since esbuild can neither split CommonJS nor join small parts. */
async function splitOwnCode() {
  const bundle = await rolldown({
    input: { main: "./bin/agentcron.ts" },
    platform: "node",
    transform: { target: SHARED.target },
    plugins: [{ name: "libraries", resolveId: { filter: { id: /^[^./\0]/ }, handler: pointAtLibraryFile } }],
    onLog: (level, log, report) => report(log.code === "IMPORT_IS_UNDEFINED" ? "error" : level, log),
  });
  const { output } = await bundle.generate({
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    comments: false,
    // One wide character would have V8 keep the whole file at two bytes a character.
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
    codeSplitting: { groups: [COMMON_CODE] },
  });
  return output;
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

function pointAtLibraryFile(name) {
  if (isBuiltin(name) || name in dependencies) return { id: name, external: true };
  // Bundled with our code, it loses the three quarters that we do not use.
  if (name === "zod") return undefined;
  libraries.add(name);
  return { id: `./${fileOf(name)}`, external: true };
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

function packagesOf(files) {
  const folders = files.map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
  return [...new Set(folders)].filter(Boolean).sort();
}

function noticeOf(folder) {
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [`==== ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
