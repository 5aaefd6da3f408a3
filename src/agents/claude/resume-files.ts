// The transcript alone resumes. The side files keep large tool results, workers, /rewind, tasks and the plan working.

import path from "node:path";
import { readContent } from "../../sessions/lines.ts";
import { type ResumeFiles, readFacts, type Store } from "../../sessions/store.ts";
import { TAIL_BYTES } from "../peek.ts";
import type { Transcript } from "./files.ts";

const FIELD = /"(slug|continuedInSessionId)":"([\w-]+)"/g;

export function filesToResume(session: Transcript, store: Store): ResumeFiles {
  const { id, dir, path: file, siblingTitles } = session;
  const folder = path.dirname(file);
  // As text, since parsing the rows would cost more than compressing them.
  const chunks = readContent(file, Math.max(0, session.bytes - TAIL_BYTES), { wantsAll: true });
  const tail = Array.from(chunks, (chunk) => chunk.toString("latin1")).join("");
  const fields = [...tail.matchAll(FIELD)];
  const lastValueOf = (key: string) => fields.findLast((field) => field[1] === key)?.[2];
  const slug = lastValueOf("slug");
  const plans = slug ? [path.join(dir, "plans", `${slug}.md`)] : [];
  // Only the old clients, which name no entry point, put a title in a neighbouring file.
  const isTitledOutside = !tail.includes('"entrypoint":') && siblingTitles?.().size;
  const tasks = path.join(dir, "tasks", id);
  return {
    // The client finds a session by this name alone, which a sync tool's conflict copy has lost.
    transcripts: [{ file, restoreAs: path.join(folder, `${id}.jsonl`) }],
    extras: [path.join(folder, id), path.join(dir, "file-history", id), tasks, ...plans],
    lists: [tasks],
    successor: lastValueOf("continuedInSessionId"),
    title: isTitledOutside ? readFacts({ ...session, agent: "claude", store }).title : undefined,
  };
}
