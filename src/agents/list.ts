// One line for each agent. The exported name is what configs, notes and snapshots call it.
export { claude } from "./claude/index.ts";
export { codex } from "./codex/index.ts";
export { copilot } from "./copilot/index.ts";
export { gemini } from "./gemini/index.ts";
export { opencode } from "./opencode/index.ts";
