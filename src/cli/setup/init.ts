import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { AGENTS, MODEL_AGENTS } from "../../agents/registry.ts";
import { defaultSources } from "../../agents/sources.ts";
import { archiveDirOf, introduceArchive } from "../../archive/location.ts";
import { Failure, ifReadable, tolerate, UsageError } from "../../base/errors.ts";
import { groupBy } from "../../base/group.ts";
import { abbreviateHome, expandHome } from "../../base/paths.ts";
import { quoteCommand } from "../../base/quote.ts";
import { formatTable } from "../../base/table.ts";
import { oneLine, plural } from "../../base/text.ts";
import { listSessions } from "../../catalog/list.ts";
import { configIn, userConfigFolder } from "../../config/locate.ts";
import { findProgram } from "../../os/exec.ts";
import { makeFolder, writeAtomic } from "../../os/files.ts";
import { MODEL_BRIEFS, starterConfig } from "../../service/starter-config.ts";
import type { SessionRef, Source } from "../../sessions/session.ts";
import { peekSession } from "../../sessions/store.ts";
import { addBase, BASE_NAME } from "../../vault/sessions-base.ts";
import { findVaults } from "../../vault/vault.ts";
import type { RunnerHost } from "../host.ts";
import { isInteractive, print } from "../terminal.ts";
import { askUser, askYesOrNo } from "./questions.ts";

const DEFAULT_VAULT = "~/2ndBrain";

export const short = (file: string) => abbreviateHome(file, os.homedir());

export async function init(host: RunnerHost, flags: { config?: string; dryRun?: boolean }): Promise<void> {
  const home = os.homedir();
  const file = chooseFile(flags.config, home);
  const sources = defaultSources(process.env, home);
  const projects = findProjects(listSessions(sources).sessions);
  const vaults = findVaults(home).map(short);
  print(describeFindings(sources, vaults, projects).join("\n"));

  // Someone who has the default vault keeps it, since notes may be there already.
  let vault = fs.existsSync(expandHome(DEFAULT_VAULT, home)) ? DEFAULT_VAULT : (vaults[0] ?? DEFAULT_VAULT);
  let exclude: string[] = [];
  let briefsVia: string | undefined;
  let wantsAttention = false;
  let wantsKeepGoing = false;
  if (isInteractive()) {
    const question = `Save notes in which vault? ${vaults.length > 0 ? "A number or a path" : "A path"} [${vault}]:`;
    vault = await askUser(question, (answer) => (answer ? readChoice(answer, vaults) : vault));
    const directories = projects.map(({ directory }) => short(directory));
    exclude = await askUser("Never save which projects? Numbers or paths, with commas between [none]:", (answer) =>
      readChoices(answer, directories),
    );
    briefsVia = await offerModelBriefs();
    wantsAttention = await askYesOrNo("Notify you when an agent waits for you?", true);
    wantsKeepGoing = await askYesOrNo("Tell an agent to go on after a usage limit? It spends your quota.", false);
  }

  const content = starterConfig({ vault, exclude, briefsVia, wantsAttention, wantsKeepGoing });
  if (flags.dryRun) {
    offerBase(expandHome(vault, home), true);
    return print(`Would write ${short(file)}:\n\n${content.trimEnd()}`);
  }
  makeFolder(path.dirname(file));
  if (!writeAtomic(file, content, { confirm: () => !fs.existsSync(file) })) throw alreadyConfigured(file);
  const isFound = !flags.config && host.locateConfig() === file;
  print(`Wrote ${short(file)}. Notes will go to ${vault}.`);
  offerBase(expandHome(vault, home));
  print(introduceArchive(archiveDirOf({ llmDir: path.join(home, ".llm") }), home));
  print(`Next: ${quoteCommand(["agentcron", "install", ...(isFound ? [] : ["--config", file])])}`);
}

/** Neither `init` nor `install` fails for want of it. */
export function offerBase(vault: string, dryRun = false): void {
  const shown = short(path.join(vault, BASE_NAME));
  const complain = (reason: string) => print(`Could not write ${shown}. ${reason}`);
  if (!tolerate(() => addBase(vault, dryRun), complain)) return;
  print(dryRun ? `Would write ${shown}` : `Wrote ${shown}, a table of your sessions for Obsidian.`);
}

/** Gives the agent that is to write them, if one is installed and the user agrees. */
async function offerModelBriefs(): Promise<string | undefined> {
  const agent = MODEL_AGENTS.find((name) => findProgram(name, process.env.PATH));
  if (!agent) return undefined;
  print(`\n${MODEL_BRIEFS.join("\n")}`);
  return (await askYesOrNo(`Let ${agent} write the briefs?`, false)) ? agent : undefined;
}

function chooseFile(requested: string | undefined, home: string): string {
  const folder = userConfigFolder(process.env, home);
  const file = requested ? path.resolve(expandHome(requested, home)) : path.join(folder, "agentcron.config.ts");
  const existing = requested ? undefined : configIn(folder);
  if (existing || fs.existsSync(file)) throw alreadyConfigured(existing ?? file);
  if (!/\.m?[jt]s$/.test(file)) throw new UsageError(`\`init\` writes TypeScript, so ${file} must end in .ts.`);
  return file;
}

function alreadyConfigured(file: string): Failure {
  return new Failure(`${short(file)} exists, and was left as it is. Edit it, or move it away to start again.`);
}

function describeFindings(sources: Source[], vaults: string[], projects: ReturnType<typeof findProjects>): string[] {
  const agents = Object.entries(AGENTS).map(([name, { label }]) => {
    const found = sources.filter(({ agent, dir }) => agent === name && fs.existsSync(dir));
    return [label, found.map(({ dir }) => short(dir)).join(", ") || "not found"];
  });
  const tmux = findProgram("tmux", process.env.PATH) ?? "not found; only snapshot and restore need it";
  const vaultRows = vaults.map((vault) => [vault]);
  const projectRows = projects.map(({ directory, sessions }) => [plural(sessions, "session"), short(directory)]);
  return [
    ...formatTable([...agents, ["tmux", tmux]], { wrap: true }),
    "",
    ...numberedList("Obsidian vaults", vaultRows),
    ...numberedList("Projects", projectRows),
  ];
}

function numberedList(title: string, rows: string[][]): string[] {
  const numbered = rows.map((row, index) => [String(index + 1).padStart(4), ...row.map(oneLine)]);
  return rows.length === 0 ? [`${title}: none found`, ""] : [`${title}:`, ...formatTable(numbered, { wrap: true }), ""];
}

/** Reads `2 5`, `2-4, 7` or `1, ~/client work`. */
export function readChoices(answer: string, listed: string[]): string[] {
  const chosen = answer
    .replace(/^(none|no|n)$/i, "")
    .split(/,(?![^{]*})/)
    .flatMap((part) => (/^[\d\s-]*$/.test(part) ? part.replace(/\s*-\s*/g, "-").split(/\s+/) : [part.trim()]))
    .filter(Boolean)
    .flatMap((part) => {
      const [, first, last] = /^(\d{1,4})-(\d{1,4})$/.exec(part)?.map(Number) ?? [];
      if (first === undefined || last === undefined || last < first) return [part];
      return Array.from({ length: last - first + 1 }, (_, offset) => String(first + offset));
    });
  return [...new Set(chosen.map((part) => readChoice(part, listed)))];
}

/** A mistyped answer is refused, never taken for a relative path: the user would believe a project to be excluded. */
function readChoice(answer: string, listed: string[]): string {
  const unquoted = answer.replace(/^(["'])(.*)\1$/, "$2").replaceAll("\\ ", " ");
  if (/^(\/|~\/|~$)/.test(unquoted)) {
    const looksLikeSeveral = /\s(["']?~?\/|[\d-]+$)/.test(unquoted);
    if (!looksLikeSeveral || fs.existsSync(expandHome(unquoted, os.homedir()))) return short(unquoted);
    throw new Failure(`There is no folder "${unquoted}". Put a comma between one choice and the next.`);
  }
  const choice = /^\d+$/.test(answer) ? listed[Number(answer) - 1] : undefined;
  if (choice === undefined)
    throw new Failure(`"${answer}" is neither a number from the list nor a path that starts with / or ~/.`);
  return choice;
}

/** The directories that sessions started in, the busiest first. */
function findProjects(sessions: SessionRef[]) {
  const starts = sessions.flatMap((session) => ifReadable(() => peekSession(session)) ?? []);
  return [...groupBy(starts, ({ cwd, worker }) => !worker && cwd)]
    .flatMap(([directory, own]) => (directory ? { directory, sessions: own.length } : []))
    .sort((a, b) => b.sessions - a.sessions || a.directory.localeCompare(b.directory));
}
