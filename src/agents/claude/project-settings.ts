// A headless run leaves out all that is in a project's .claude folder. That must not go unnoticed where it matters.

import os from "node:os";
import path from "node:path";
import { Failure } from "../../base/errors.ts";
import { asArray, asObject, asString, parseObject } from "../../base/json.ts";
import { ancestry } from "../../base/paths.ts";
import { readDocument, realPath, statIfPresent } from "../../os/files.ts";

/** What a project's settings forbid. A rule that asks for approval counts too, since nobody is there to give it. */
export function readDenyRules(project: string): string[] {
  // In a subfolder Claude also reads the repository's local settings, though not its shared ones.
  const localIn = (folder: string) => path.join(folder, ".claude/settings.local.json");
  const repository = ancestry(realPath(project)).find((folder) => statIfPresent(path.join(folder, ".git")));
  const local = new Set([localIn(project), localIn(repository ?? project)]);
  return [path.join(project, ".claude/settings.json"), ...local].flatMap((file) => {
    const { deny, ask } = asObject(readSettings(file).permissions);
    return [...asArray(deny), ...asArray(ask)].flatMap((rule) => asString(rule) ?? []);
  });
}

export function readSettings(file: string) {
  const settings = parseObject(readDocument(file)?.trim() || "{}");
  if (settings) return settings;
  throw new Failure(`Claude was not started: ${file} is not valid JSON, so its deny rules are unknown.`);
}

/** Claude would pass such a command to the model as plain text, and the run would look like a good one. */
export function refuseProjectCommand(project: string, prompt: string): void {
  const name = /^\/([\w:-]+)(?:\s|$)/.exec(prompt)?.[1];
  // In the home folder the commands are the user's own, which do load.
  if (!name || project === os.homedir()) return;
  const file = [`commands/${name.replaceAll(":", "/")}.md`, `skills/${name}/SKILL.md`]
    .map((place) => path.join(project, ".claude", place))
    .find((candidate) => statIfPresent(candidate));
  if (file) throw new Failure(`A prompt job does not load the project's /${name}. Set the job's \`file\` to ${file}.`);
}
