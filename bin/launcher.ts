// dist/agentcron.js. Node's compile cache, from Node 22 on, serves only files that are loaded after it is turned on.
const nodeModule: { enableCompileCache?(): unknown } = require("node:module");

nodeModule.enableCompileCache?.();
require("./main.js");
