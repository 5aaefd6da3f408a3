// A report is Markdown when it is piped, and laid out to fit on a terminal.
import { formatTable, terminalWidth, wrapLine } from "../../../base/table.ts";
import { oneLine } from "../../../base/text.ts";
import { inertLine, literalText } from "../../../vault/inert.ts";
import { paint } from "../../terminal.ts";

const MIN_BAR_WIDTH = 10;
const MAX_BAR_WIDTH = 40;
const BAR_ENDS = ["", ..."▏▎▍▌▋▊▉"];

/** `label` is a time, or the like. */
export type Item = { label?: string; text: string; details?: string[] };

/** Text from a session must pass through `plain` or `prose`, which keep it text. */
export interface Layout {
  plain(text: string): string;
  /** For what was written as Markdown. */
  prose(text: string): string;
  strong(text: string): string;
  heading(level: number, text: string): string;
  paragraph(text: string): string;
  list(items: Item[]): string;
  /** The first row is the head. Each of the next has its number in `sizes`. */
  table(rows: string[][], sizes: number[]): string;
}

export const MARKDOWN: Layout = {
  plain: (text) => literalText(oneLine(text)),
  prose: inertLine,
  strong: (text) => `**${text}**`,
  heading: (level, text) => `${"#".repeat(level)} ${text}`,
  paragraph: (text) => text,
  list: (items) =>
    items
      .flatMap(({ label, text, details = [] }) => [
        `- ${label ? `${label} ` : ""}${text}`,
        ...details.map((detail) => `  - ${detail}`),
      ])
      .join("\n"),
  table: ([head = [], ...rows]) =>
    [head, head.map((_, at) => (at === 0 ? "---" : "--:")), ...rows]
      .map((cells) => `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, "\\|")).join(" | ")} |`)
      .join("\n"),
};

export const TERMINAL: Layout = {
  plain: oneLine,
  prose: oneLine,
  strong: (text) => paint("bold", text),
  heading: (_, text) => paint("bold", paint("green", text)),
  paragraph: (text) => wrapLine(text).join("\n"),
  list(items) {
    const rows = items.flatMap(({ label = "•", text, details = [] }) => [
      [label, text],
      ...details.map((detail) => ["", detail]),
    ]);
    return formatTable(rows, { wrap: true }).join("\n");
  },
  table(rows, sizes) {
    const widthOf = (at: number) => Math.max(...rows.map((cells) => cells[at]?.length ?? 0));
    const widths = rows[0]?.map((_, at) => (at === 0 ? 0 : widthOf(at))) ?? [];
    const aligned = rows.map((cells) => cells.map((cell, at) => cell.padStart(widths[at] ?? 0)));
    const [head = "", ...lines] = formatTable(aligned, { width: terminalWidth() - MIN_BAR_WIDTH - 1 });
    const eighths = (8 * Math.min(terminalWidth() - head.length - 1, MAX_BAR_WIDTH)) / Math.max(...sizes);
    const barOf = (size = 0) => {
      const length = size > 0 ? Math.max(1, Math.round(size * eighths)) : 0;
      return length > 0 ? ` ${paint("green", "█".repeat(Math.floor(length / 8)) + BAR_ENDS[length % 8])}` : "";
    };
    return [paint("dim", head), ...lines.map((line, at) => line + barOf(sizes[at]))].join("\n");
  },
};
