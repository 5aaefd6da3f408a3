// What the picker tells of the selected session: what it waits for, the match, the brief and the latest prompts.
import { truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { oneLine, shortId } from "../../base/text.ts";
import { describeTime } from "../../base/time.ts";
import type { SessionRow } from "../../catalog/rows.ts";
import { labelOf } from "../../live/status.ts";
import { BRIEF_SECTION } from "../../notes/page/header.ts";
import { forSession } from "../../redact/redactor.ts";
import { readText } from "../../vault/search/hits.ts";
import { asRead } from "../../vault/search/snippet.ts";
import { fromBytes } from "../../vault/search/terms.ts";
import { describeNear, highlight, NO_TITLE } from "../sessions/rows.ts";
import { describeAge, describePane, detailOf, isNoteOnly, paintLabel } from "../sessions/states.ts";
import { paint } from "../terminal.ts";
import type { Choices } from "./choices.ts";

const PROMPT_HEADING = /^### (?:\d{4}-\d\d-\d\d )?(\d\d:\d\d .*)/gm;
const ELSEWHERE = "`resume --in AGENT` goes on in a new session of any client.";
const MAX_LINES = 80;
/** A lower preview has no rows to spare for gaps. */
const ROOMY_ROWS = 16;

/** What took reading, kept so that typing does not read it again. */
let last = { key: "", detail: "", brief: [""], prompts: [""] };

export function renderPreview(choices: Choices, width: number, height: number): string[] {
  const row = choices.rows[choices.index];
  if (!row) return [];
  const { id, title = NO_TITLE, project, startedMs, transcript } = row.session;
  const { detail, brief, prompts } = read(row, choices);
  const match = choices.matches.get(id);
  const marked = (text: string) => highlight(text, match);
  const wrap = (text: string, mark = "", below = mark) => {
    const lines = text ? wrapTextWithAnsi(text, Math.max(1, width - mark.length)) : [];
    return lines.map((line, at) => paint("dim", at ? below : mark) + line);
  };
  const facts = [project, transcript?.facts.branch, startedMs && describeTime(startedMs), shortId(id)];
  const factsLine = paint("dim", oneLine(choices.context.redact(facts.filter(Boolean).join(" · "))));
  const near = match?.match === "near" ? paint("dim", describeNear(match)) : "";
  const sections = [
    [paint("bold", oneLine(title)), factsLine, ...wrap(describeState(row, detail))],
    [...wrap(marked(match?.snippet ?? ""), "┃ "), ...wrap(near, "┃ ")],
    brief.filter((bullet) => bullet !== match?.snippet).flatMap((bullet) => wrap(marked(bullet), "• ", "  ")),
  ];
  const lines = sections.flatMap((section) =>
    section.length > 0 && height >= ROOMY_ROWS ? [...section, ""] : section,
  );
  for (const prompt of prompts.slice(Math.max(0, prompts.length + lines.length - height)))
    lines.push(paint("dim", prompt.slice(0, 5)) + marked(prompt.slice(5)));
  return lines.slice(0, height).map((line) => truncateToWidth(line, width, "…"));
}

function read(row: SessionRow, { known, context }: Choices): typeof last {
  const key = [row.session.id, row.session.updatedMs, labelOf(row.status), Boolean(known)].join();
  if (key === last.key) return last;
  const file = known?.notes.pathOf(row.session.id);
  const note = fromBytes((known && file && readText(file, known.notes.addProblem)?.bytes) || "");
  const redact = forSession(context.redact);
  const plain = (markdown = "") => redact(asRead(markdown));
  const bullets = redact(BRIEF_SECTION.exec(note)?.[2] ?? "").split("\n", MAX_LINES);
  const prompts = [...note.matchAll(PROMPT_HEADING)].slice(-MAX_LINES).map(([, words]) => plain(words));
  last = { key, detail: detailOf(row, context), brief: bullets.map(plain), prompts };
  return last;
}

function describeState(row: SessionRow, detail: string): string {
  const [label, pane] = [labelOf(row.status), describePane(row)];
  const words = [label, describeAge(row), pane && `in ${pane}`, detail];
  const hint = label === "limited" ? `. ${ELSEWHERE}` : "";
  if (label) return paintLabel(oneLine(words.filter(Boolean).join(" ")) + hint, row);
  if (isNoteOnly(row)) return `Only its note is on this machine. ${ELSEWHERE}`;
  return row.session.transcript?.ref.archivedIn ? "Its client has deleted it. Resuming brings it back." : detail;
}
