import path from "node:path";
import { agentOf } from "../../agents/registry.ts";
import { Failure } from "../../base/errors.ts";
import { shorten } from "../../base/prose.ts";
import type { NoteOptions } from "../../context.ts";
import { legalName } from "../../vault/names.ts";
import type { NoteStore } from "../../vault/note-store.ts";
import type { Placeholder } from "../options.ts";
import { originOf, type Subject } from "./properties.ts";

const ID_SUFFIX_CHARS = 8;
/** A title that is a whole sentence would make a name too long to read. */
const MAX_REQUEST_CHARS = 70;

/** Where a new note goes, relative to the vault. */
export function nameNote(store: NoteStore, subject: Subject, options: NoteOptions): string {
  const { date, project, hostname } = originOf(subject);
  const { id } = subject.ref;
  const values: Record<Placeholder, string> = {
    agent: agentOf(subject.ref).label,
    year: date.slice(0, 4),
    date,
    title: subject.isFallbackTitle ? shorten(subject.title, MAX_REQUEST_CHARS) : subject.title,
    project: project || "No project",
    host: hostname,
    id,
  };
  const fill = (template: string) => legalName(template.replace(/\{(\w+)\}/g, (_, name: Placeholder) => values[name]));
  const folder = store.spell(path.join(...options.folder.split("/").map(fill)));
  const name = fill(options.fileName.replace(/\.md$/i, ""));
  const withId = name.includes(id) ? name : `${name} ${legalName(id.slice(-ID_SUFFIX_CHARS))}`.trim();

  const unreadable = store.index.unreadable.find((file) =>
    [name, withId].some((stem) => file === path.join(folder, `${stem}.md`)),
  );
  if (unreadable) throw new Failure(`${store.locate(unreadable)} cannot be read and may be this session's note.`);
  const isPlainName = !subject.isFallbackTitle && /[\p{L}\p{N}\p{So}]/u.test(legalName(subject.title)) && name !== "";
  const plain = path.join(folder, `${name}.md`);
  return isPlainName && !store.isTaken(plain) ? plain : store.firstFree(path.join(folder, withId));
}

/** Parts go beside the note, wherever that is now. */
export function namePart(store: NoteStore, notePath: string, number: number): string {
  const { dir, name } = path.parse(notePath);
  return store.firstFree(path.join(dir, `${legalName(name)} (part ${number})`));
}

export const linkTo = (file: string) => `[[${path.parse(file).name}]]`;
