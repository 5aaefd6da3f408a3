// The `save` command.

import fs from "node:fs";
import { describeSources } from "../../src/agents/sources.ts";
import { Failure, UsageError } from "../../src/base/errors.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { callingSession, findSession, newestSessionIn } from "../../src/catalog/find.ts";
import { print } from "../../src/cli/terminal.ts";
import type { WorkContext } from "../../src/context.ts";
import { type Brief, currentBriefSource } from "../../src/notes/page/header.ts";
import { saveNamed } from "../../src/notes/save-named.ts";
import { readTextStream, statIfPresent } from "../../src/os/files.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import { parseCallerBullets } from "../../src/summary/bullets.ts";
import { runSessionSave } from "./job.ts";
import type { SaveOptions } from "./options.ts";

export interface SaveFlags {
  session?: string;
  all?: boolean;
  brief?: string;
  scrub?: boolean;
  dryRun?: boolean;
}

export async function runSaveCommand(context: WorkContext, options: SaveOptions, flags: SaveFlags): Promise<void> {
  const { settings, dryRun, log } = context;
  if (flags.all) {
    if (flags.session !== undefined || flags.brief) throw new UsageError("--all takes neither a session nor --brief.");
    return print((await runSessionSave(context, options, { revive: true })).summary);
  }
  const brief = flags.brief === undefined ? undefined : await readBrief(flags.brief, context);
  const ref = await chooseSession(flags.session, context);
  const outcome = await saveNamed(context, ref, { brief });
  const { main, progress } = outcome.note;
  if (brief && currentBriefSource(main) === "user") log.warn("The note's brief is the user's own, so it was kept.");
  const { contextTokens, outputTokens } = outcome.facts;
  const file = abbreviateHome(`${settings.vault}/${main.file.path}`, settings.home);
  const tokens = `${contextTokens} context / ${outputTokens} output / ${contextTokens + outputTokens} total`;
  print(`Session ${dryRun ? "would be saved" : "saved"}: ${file}`);
  print(`Tokens: ${tokens} | Messages: ${progress?.blocks}`);
}

async function chooseSession(query: string | undefined, context: WorkContext): Promise<SessionRef> {
  const { settings, dryRun } = context;
  const catalog = openCatalog(context, dryRun);
  const cwd = process.cwd();
  const ref =
    query === undefined
      ? ((await callingSession(catalog, process.env)) ?? newestSessionIn(catalog, cwd))
      : await findSession(catalog, query, cwd);
  if (ref) return ref;
  const wanted = query === undefined ? `for ${abbreviateHome(cwd, settings.home)}` : `matches "${query}"`;
  const absence = `No session ${wanted} in ${describeSources(settings)}. "agentcron sessions" lists them.`;
  throw new Failure([absence, ...catalog.listing.problems].join("\n"));
}

async function readBrief(file: string, { redact }: WorkContext): Promise<Brief> {
  if (file !== "-" && (statIfPresent(file)?.isDirectory() ?? true))
    throw new UsageError(`The brief ${file} does not exist, or is a folder.`);
  const text = await readTextStream(file === "-" ? process.stdin : fs.createReadStream(file), "brief");
  return { source: "caller", bullets: parseCallerBullets(text, redact) };
}
