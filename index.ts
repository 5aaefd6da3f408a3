// What `import ... from "agentcron"` gives.
export * from "./jobs/archive/define.ts";
export * from "./jobs/attention/define.ts";
export * from "./jobs/command/define.ts";
export * from "./jobs/keep-going/define.ts";
export * from "./jobs/prompt/define.ts";
export * from "./jobs/session-save/define.ts";
export * from "./jobs/shadow/define.ts";
export * from "./jobs/snapshot/define.ts";
export * from "./src/config/define.ts";
export type { CommonJobOptions } from "./src/job-spec.ts";
