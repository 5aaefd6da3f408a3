// What `install` leaves behind, so that every command finds the config that the timer uses.
import fs from "node:fs";
import path from "node:path";
import { asString, isObject, type JsonObject } from "../base/json.ts";
import { machinePath } from "../base/paths.ts";
import { peekState, type StateFormat, writeState } from "../os/versioned.ts";

export interface InstallRecord {
  /** Absent if agentcron was installed to run on its defaults. */
  configFile?: string;
  /** Whatever `uninstall` and `doctor` need to know. Only src/service looks inside. */
  service: JsonObject;
}

const FORMAT: StateFormat<InstallRecord> = {
  check({ configFile, service }) {
    const file = asString(configFile);
    if (!isObject(service) || (configFile !== undefined && !path.isAbsolute(file ?? ""))) return undefined;
    return { configFile: file, service };
  },
};

export function installRecordFile(home: string): string {
  return machinePath(["install.json"], home);
}

export function readInstallRecord(home: string): InstallRecord | undefined {
  return peekState(installRecordFile(home), FORMAT);
}

export function writeInstallRecord(home: string, record: InstallRecord): void {
  writeState(installRecordFile(home), FORMAT, record);
}

export function removeInstallRecord(home: string): void {
  fs.rmSync(installRecordFile(home), { force: true });
}
