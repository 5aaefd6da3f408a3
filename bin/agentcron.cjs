#!/usr/bin/env node
// What npm links. With scripts off, npm builds nothing, and would skip a link into dist/ without a word.
if (require("node:fs").existsSync(`${__dirname}/../dist/agentcron.js`)) {
  require("../dist/agentcron.js");
} else {
  console.error("agentcron was not built, because npm ran no scripts. Install it again with --ignore-scripts=false.");
  process.exitCode = 1;
}
