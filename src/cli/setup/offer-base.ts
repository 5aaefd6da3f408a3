import path from "node:path";
import { describeOrRethrow } from "../../base/errors.ts";
import { abbreviateHome } from "../../base/paths.ts";
import { addBase, BASE_NAME, lacksBase } from "../../vault/sessions-base.ts";
import { print } from "../terminal.ts";

/** For `init` and `install`, neither of which fails for want of it. */
export function offerBase({ vault, home }: { vault: string; home: string }, dryRun = false): void {
  const shown = abbreviateHome(path.join(vault, BASE_NAME), home);
  try {
    if (!lacksBase(vault)) return;
    if (!dryRun) addBase(vault);
    print(dryRun ? `Would write ${shown}` : `Wrote ${shown}, a table of your sessions for Obsidian.`);
  } catch (error) {
    print(`Could not write ${shown}. ${describeOrRethrow(error)}`);
  }
}
