// The table of sessions that Obsidian's Bases plugin shows.

import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { writeAtomic } from "../os/files.ts";
import { walkNotes } from "./scan.ts";

export const BASE_NAME = "Agent sessions.base";
const TAGS = Object.values(AGENTS).map(({ label }) => `"${label}-session"`);

/**
 * Only an Obsidian vault gets one, and only if it has none in any folder: Obsidian stores the user's changes to the
 * views in this file. False if it needs none.
 */
export function addBase(vault: string, dryRun: boolean): boolean {
  let isLacking = fs.existsSync(path.join(vault, ".obsidian"));
  if (isLacking) walkNotes(vault, [], () => (isLacking = false), /^agent sessions\.base$/i);
  const file = path.join(vault, BASE_NAME);
  if (isLacking && !dryRun) writeAtomic(file, BASE, { confirm: () => !fs.existsSync(file) });
  return isLacking;
}

const BASE = `filters:
  and:
    - file.hasTag(${TAGS.join(", ")})
formulas:
  title: file.asLink(note.session)
properties:
  formula.title:
    displayName: Session
  note.cost_usd:
    displayName: Estimated cost ($)
views:
  - type: table
    name: Recent
    limit: 100
    order: [formula.title, project, agent, updated, minutes, commits, cost_usd]
    sort:
      - property: updated
        direction: DESC
  - type: table
    name: By project
    groupBy:
      property: project
      direction: ASC
    order: [formula.title, date, minutes, commits, output_tokens, cost_usd]
    sort:
      - property: date
        direction: DESC
    summaries:
      minutes: Sum
      commits: Sum
      output_tokens: Sum
      cost_usd: Sum
  - type: table
    name: This day
    filters:
      and:
        - note.date.toString().contains(this.file.name)
    order: [time, formula.title, project, minutes, cost_usd]
    sort:
      - property: time
        direction: ASC
`;
