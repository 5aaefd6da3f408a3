// A message is read into pieces before any is written, because a link's definition or the highest heading may come last.

/** Whole lines. A string is ready to be written; the others hold text that has yet to be escaped. */
export type Piece = string | Paragraph | Heading | TableRow;

export interface Paragraph {
  kind: "paragraph";
  lines: TextLine[];
}

export interface Heading {
  kind: "heading";
  prefix: string;
  level: number;
  /** All that follows the opening hashes. */
  text: string;
}

export interface TableRow {
  kind: "row";
  prefix: string;
  text: string;
}

export interface TextLine {
  prefix: string;
  text: string;
  /** It carries the marker of a quote or list item that starts on it. */
  opensContainer: boolean;
  /** It continues a paragraph without repeating the markers or indentation of the paragraph's containers. */
  isLazy: boolean;
}
