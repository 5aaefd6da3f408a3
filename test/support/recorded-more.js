// The recorded sessions of Gemini CLI, OpenCode and Copilot CLI, with their true values.
import fs from "node:fs";
import path from "node:path";
import { FIXTURES, makeHome } from "./home.js";
import { copyOlderFiles, openDatabase } from "./opencode.js";

const RECORDING = path.join(FIXTURES, "recorded-more");

export const readRecorded = (name) => fs.readFileSync(path.join(RECORDING, name), "utf8");
export const TRUTHS = JSON.parse(readRecorded("expected.json")).sessions;
export const truthOf = (agent, scenario) => TRUTHS.find((one) => one.agent === agent && one.scenario === scenario);

export function makeRecordedHome() {
  const home = makeHome();
  for (const name of [".gemini", ".copilot"]) fs.cpSync(path.join(RECORDING, name), home.at(name), { recursive: true });
  openDatabase(home);
  copyOlderFiles(home);
  return home;
}

export const toLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
