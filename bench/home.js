import fs from "node:fs";
import path from "node:path";

/** A home whose config reads the corpora in place. */
export function makeHome(home, corpora) {
  const sources = corpora.flatMap((dir) => ["claude", "codex"].map((agent) => ({ agent, dir: `${dir}/.${agent}` })));
  fs.mkdirSync(home);
  fs.writeFileSync(path.join(home, "agentcron.config.json"), JSON.stringify({ sources }));
  return home;
}

export const truthOf = (corpus) =>
  JSON.parse(fs.readFileSync(path.join(corpus, "truth.json"))).files.filter(({ subagent }) => !subagent);

/** Adds a prompt to the corpus's first session. */
export function appendPrompt(corpus) {
  const [{ file, sessionId, cwd }] = truthOf(corpus);
  const message = { role: "user", content: "One more thing, please." };
  const row = { type: "user", message, uuid: crypto.randomUUID(), timestamp: new Date().toISOString(), sessionId, cwd };
  fs.appendFileSync(path.join(corpus, file), `${JSON.stringify(row)}\n`);
}
