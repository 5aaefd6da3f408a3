import fs from "node:fs";
import path from "node:path";
import { Failure } from "../base/errors.ts";

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

export class MissingProgram extends Failure {
  constructor(program: string) {
    super(
      program.includes("/")
        ? `Cannot run ${program}: there is no executable file at that path.`
        : `Cannot run ${program}: it is not on PATH. Install it, or give its full path.`,
    );
  }
}

/** Where a shell would find the program, or undefined. */
export function findProgram(program: string, searchPath = DEFAULT_PATH, cwd = "."): string | undefined {
  const folders = program.includes("/") ? [""] : searchPath.split(":");
  return folders.map((folder) => path.resolve(cwd, folder, program)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
