// A client of Codex's shared daemon holds no files, so its terminal title is all that ties it to a thread.
import path from "node:path";
import { readDocument } from "../../../os/files.ts";
import type { Client, ClientKind } from "../../client.ts";

const SPINNER = /^[\u2800-\u28ff]+ (?:\| )?/;
/** The mark blinks. */
const ACTION_REQUIRED = /^\[ . \] Action Required(?: \| )?/;
/** The title shows the first 29 characters of the id. */
const ID_START = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5,12}/;
const TITLE_SETTING = 'terminal_title = ["activity", "thread-id", "project-name"]';

export function titleOf({ pane }: Client) {
  const title = pane?.title ?? "";
  // Never `idle`: a title that is set up without the activity looks the same.
  const activity = ACTION_REQUIRED.test(title) ? "waiting" : SPINNER.test(title) ? "working" : undefined;
  // By default `<thread name> | <project>`, or the project alone before the first prompt.
  const text = title.replace(ACTION_REQUIRED, "").replace(SPINNER, "");
  return { activity, idStart: ID_START.exec(title)?.[0], text } as const;
}

/** A name may itself hold ` | `, and a long one is cut and ends in `...`. */
export function showsName(text: string, name: string): boolean {
  const projectAt = text.lastIndexOf(" | ");
  if (projectAt < 0) return false;
  const shown = text.slice(0, projectAt);
  return shown === name || (shown.length > 3 && shown.endsWith("...") && name.startsWith(shown.slice(0, -3)));
}

/** The project is the name of the directory, or of the repository above it. */
export function showsProjectOf(text: string, directory: string): boolean {
  return directory.split("/").some((folder) => text.endsWith(` | ${folder}`));
}

export const titleAdvice: ClientKind["advice"] = (dir) => {
  const name = "Codex title";
  const file = path.join(dir, "config.toml");
  const settings = (readDocument(file) ?? "").replace(/^[ \t]*#.*/gm, "");
  const items = /^[ \t]*(?:tui\.)?terminal_title[ \t]*=[ \t]*\[([^\]]{0,2000})\]/m.exec(settings)?.[1] ?? "";
  if (/["'](?:thread|session)-id["']/.test(items))
    return { name, message: "Codex shows its thread id in the pane title" };
  return {
    name,
    message: "Codex does not show its thread id in the pane title, so threads with the same name can only be guessed",
    fix: `Under [tui] in ${file}, set ${TITLE_SETTING}`,
  };
};
