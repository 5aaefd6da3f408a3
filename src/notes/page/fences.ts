const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)/;

export interface Fence {
  marks: string;
  /** What follows the marks, such as a language. */
  info: string;
}

/** The fence that is open after this line, given the one that was open before it. */
export function fenceAfter(open: Fence | undefined, line: string): Fence | undefined {
  const [, marks, info = ""] = FENCE.exec(line) ?? [];
  if (!marks) return open;
  if (!open) return { marks, info };
  return marks.startsWith(open.marks) && info.trim() === "" ? undefined : open;
}
