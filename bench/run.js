// `npm run bench [name...]`: runs every bench/<name>.bench.js, prints one Markdown table, and fails if a limit is missed.
//
// A benchmark's default export is an async generator. It gets `{ scratch, corpus }`: an empty folder that is removed
// afterwards, and `corpus(options?)`, the path of a generated home (see corpus/generate.js), which is cached and must
// not be changed. It yields rows made by rows.js.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { cachedCorpus } from "./corpus/cache.js";
import { isMissed, renderTable } from "./rows.js";

const SUFFIX = ".bench.js";

const available = fs
  .readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => path.basename(file, SUFFIX));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !available.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${available.join(", ")}.`);
  process.exit(2);
}

const rows = [];
for (const name of asked.length > 0 ? asked : available) {
  console.error(`Measuring ${name}…`);
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-bench-")));
  try {
    const { default: benchmark } = await import(`./${name}${SUFFIX}`);
    for await (const row of benchmark({ scratch, corpus: cachedCorpus })) rows.push(row);
  } catch (error) {
    console.error(`The benchmark "${name}" failed:`, error);
    process.exitCode = 1;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

const machine = `${os.availableParallelism()} × ${os.cpus()[0]?.model}, ${os.type()} ${os.arch()}, Node ${process.version}`;
console.log(`${renderTable(rows)}\n\n${machine}`);
if (rows.some(isMissed)) process.exitCode = 1;
