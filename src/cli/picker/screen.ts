// Lays out the picker: the query, the list, the preview and the keys.
import { type Input, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { formatTable } from "../../base/table.ts";
import { clip, oneLine, plural } from "../../base/text.ts";
import { labelOf } from "../../live/status.ts";
import { highlight, NO_TITLE } from "../sessions/rows.ts";
import { describeAge, isNoteOnly, paintLabel } from "../sessions/states.ts";
import { paint } from "../terminal.ts";
import type { Choices } from "./choices.ts";
import { renderPreview } from "./preview.ts";

export type Action = "resume" | "open";
type View = { choices: Choices; input: Input; command: Action };

/** From this width the preview stands beside the list. Otherwise it stands below, if they have this many rows. */
const BESIDE_COLUMNS = 130;
const BELOW_ROWS = 11;
const STATE_COLUMNS = "waiting 59m".length;
/** A narrower list has only states and titles. */
const ORIGIN_COLUMNS = 64;
const MAX_PROJECT_CHARS = 14;

const dim = (text: string) => paint("dim", text);
const fit = (line: string, width: number) => truncateToWidth(line, Math.max(1, width), "…", true);
const fill = (lines: string[], height: number) => Array.from({ length: height }, (_, at) => lines[at] ?? "");
const shortProject = (name = "") => clip(oneLine(name), MAX_PROJECT_CHARS);

export function renderScreen(view: View, width: number, height: number): string[] {
  const count = dim(` ${describeCount(view.choices)} `);
  const query = ` ${view.input.render(Math.max(1, width - visibleWidth(count) - 1))}${count}`;
  const rule = dim("─".repeat(width));
  const rows = Math.max(1, height - 4);
  return [query, rule, ...renderBody(view.choices, width, rows, rule), rule, fit(describeKeys(view), width)];
}

function renderBody(choices: Choices, width: number, height: number, rule: string): string[] {
  const preview = (columns: number, rows: number) => fill(renderPreview(choices, columns - 2, rows), rows);
  if (width >= BESIDE_COLUMNS) {
    const left = Math.floor(width * 0.55);
    const right = preview(width - left - 1, height);
    return renderList(choices, left, height).map((line, at) => `${fit(line, left)}${dim("│")} ${right[at]}`);
  }
  if (height < BELOW_ROWS) return renderList(choices, width, height);
  const above = Math.floor(height / 2);
  return [...renderList(choices, width, above), rule, ...preview(width, height - above - 1).map((line) => ` ${line}`)];
}

function renderList({ rows, index, matches, all, isSure }: Choices, width: number, height: number): string[] {
  const top = Math.max(0, Math.min(index - Math.floor(height / 2), rows.length - height));
  const shown = rows.slice(top, top + height);
  // The last cell keeps the table from trimming the padding.
  const origins = formatTable(shown.map(({ session }) => [session.agent ?? "", shortProject(session.project), "|"]));
  const lines = shown.map((row, at) => {
    const isSelected = top + at === index;
    const faint = isSelected ? String : dim;
    const match = matches.get(row.session.id);
    const state = [labelOf(row.status), describeAge(row)].filter(Boolean).join(" ").padEnd(STATE_COLUMNS);
    const origin = width < ORIGIN_COLUMNS ? "" : (origins[at] ?? "").slice(0, -1);
    const start = `${labelOf(row.status) ? paintLabel(state, row) : faint(state)}  ${faint(origin)}`;
    const end = dim(`${isNoteOnly(row) ? " note only" : ""}${match?.match === "near" ? " near" : ""}`);
    const title = fit(highlight(oneLine(row.session.title ?? NO_TITLE), match), width - visibleWidth(start + end) - 3);
    return isSelected ? `${paint("cyan", "▌")} ${start}${paint("bold", title)}${end}` : `  ${start}${title}${end}`;
  });
  if (rows.length === 0 && isSure) lines.push(dim(all.length > 0 ? "  No session matches." : "  No sessions yet."));
  return fill(lines, height);
}

function describeCount({ rows, all, isReading, isSearching, project }: Choices): string {
  if (isSearching || isReading) return isSearching ? "searching…" : "reading…";
  if (project) return `${rows.length} in ${shortProject(project)}`;
  return rows.length === all.length ? plural(all.length, "session") : `${rows.length} of ${all.length}`;
}

function describeKeys({ choices: { rows, index, project }, command }: View): string {
  const resume = rows[index]?.holder?.pane ? "go to pane" : "resume";
  const key = (name: string, does: string) => ` ${paint("cyan", name)} ${dim(does)}  `;
  const actions =
    command === "resume"
      ? key("enter", resume) + key("ctrl-o", "open note")
      : key("enter", "open note") + key("ctrl-r", resume);
  return (actions + key("tab", project ? "all projects" : "this project") + key("esc", "quit")).trimEnd();
}
