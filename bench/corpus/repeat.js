// Makes a large home from a small one of real transcripts, which cost more to save than generated ones.
import fs from "node:fs";
import path from "node:path";

const UUID_END = /(?<=-[0-9a-f]{4}-[0-9a-f]{8})[0-9a-f]{4}\b/g;

/** Each copy gets ids and project folders of its own, so that it counts as other sessions. */
export function repeatTranscripts(from, home, copies) {
  const projects = path.join(from, ".claude/projects");
  for (const name of fs.readdirSync(projects, { recursive: true }).filter((file) => file.endsWith(".jsonl"))) {
    const text = fs.readFileSync(path.join(projects, name), "utf8");
    for (let copy = 0; copy < copies; copy++) {
      const renumber = (ids) => ids.replace(UUID_END, copy.toString(16).padStart(4, "0"));
      const file = path.join(home, ".claude/projects", `${copy}${renumber(name)}`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, renumber(text));
    }
  }
}
