import fs from "node:fs";
import path from "node:path";
import { Failure } from "../../base/errors.ts";
import { asObject, asString, parseObject } from "../../base/json.ts";
import { readDocument } from "../../os/files.ts";
import { readAppended } from "../../sessions/appended.ts";
import { readWhole } from "../../sessions/store.ts";
import type { Agent } from "../agent.ts";
import { geminiClients } from "./clients.ts";
import { isDocument, layout, ownerOfSandboxStore, sandboxStoreOf } from "./files.ts";
import { makeParser, titleIn } from "./parser.ts";
import { partsOf, placeFiles } from "./put-back.ts";

const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;
const DAYS_PER_UNIT: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };

const openLog = readAppended({ makeParser, titleIn });
const openDocument = readWhole((session, log) => {
  const document = parseObject(readDocument(session.path, MAX_DOCUMENT_BYTES) ?? "");
  if (!document) throw new Failure(`${session.path} is not whole JSON. Gemini may be writing it.`);
  const parser = makeParser(log, session);
  parser.read(document);
  parser.caughtUp();
});

export const gemini: Agent = {
  label: "Gemini",
  homeVariable: "GEMINI_CLI_HOME",
  homeFolder: ".gemini",
  homeSubfolder: ".gemini",
  otherDirs: (home) => [sandboxStoreOf(path.join(home, ".gemini"))].filter((dir) => fs.existsSync(dir)),
  skillFolders: [".gemini"],
  keyVariables: /^(?:GEMINI|GOOGLE)_API_KEY$/,
  ownerOf: ownerOfSandboxStore,
  resumeCommand: (id, dir) => ["gemini", "--resume", id, ...(dir && ownerOfSandboxStore(dir) ? ["--sandbox"] : [])],
  retention(dir) {
    const file = path.join(ownerOfSandboxStore(dir) ?? dir, "settings.json");
    // The file may have comments.
    const json = (readDocument(file) ?? "").replace(/("(?:[^"\\]|\\.)*")|\/\/[^\n]*|\/\*.*?\*\//gs, "$1");
    const { enabled, maxAge } = asObject(asObject(parseObject(json)?.general).sessionRetention);
    const [, count = 30, unit = "d"] = /^(\d+)([hdwm])$/.exec(asString(maxAge) ?? "") ?? [];
    const days = Math.floor(Number(count) * (DAYS_PER_UNIT[unit] ?? 1));
    return enabled === false ? undefined : { days, setting: "general.sessionRetention.maxAge", file };
  },
  store: {
    ...layout,
    partsOf,
    placeFiles: (dir, files) => placeFiles(dir, files, gemini.retention?.(dir)?.days),
    // True of the older documents. A log says so in a row.
    deletesRewound: true,
    open: (session, bookmark) => (isDocument(session) ? openDocument : openLog)(session, bookmark),
  },
  clients: geminiClients,
  // It will not start in a folder that it does not trust, and takes overriding settings only from a file that root owns.
  headless: "a project's settings can make it run commands, and no flag turns that off",
};
