// Whether `search` has the wanted session in its first ten, on real sessions that are not ours to ship.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { makeHome } from "./home.js";
import { agentcron } from "./measure.js";
import { aside, tuning } from "./recall-queries.js";
import { missesRow } from "./rows.js";

const SESSIONS = path.resolve(import.meta.dirname, "../../shared/data/team-work");

export default async function* ({ scratch }) {
  if (!fs.existsSync(SESSIONS)) return console.error(`Skipped, for want of ${SESSIONS}.`);
  const home = makeHome(path.join(scratch, "home"), [SESSIONS]);
  const env = { HOME: home, TMUX_TMPDIR: home, AGENTCRON_CONFIG: path.join(home, "agentcron.config.json") };
  const [node, ...script] = agentcron();
  execFileSync(node, [...script, "run", "session-save"], { env, cwd: home });
  const isFound = ({ words, ids }) => {
    const { stdout } = spawnSync(node, [...script, "search", "--json", "--", ...words], { env, cwd: home });
    return JSON.parse(stdout).some(({ session_id }) => ids.includes(session_id.slice(-8)));
  };
  for (const [half, queries] of Object.entries({ "tuned on": tuning, "set aside": aside })) {
    const missed = queries.filter((query) => !isFound(query));
    for (const { kind, words } of missed) console.error(`Missed (${half}, ${kind}): ${words.join(" ")}`);
    const work = `\`search\` for half-remembered sessions, model-labelled queries ${half}`;
    yield missesRow(work, { found: queries.length - missed.length, total: queries.length, limit: 10 });
  }
}
