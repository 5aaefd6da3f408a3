const TAB_STOP = 4;

/**
 * A line being read past its quote markers and indentation. Tabs that are passed become spaces, since their width
 * would change when the message is put inside a callout.
 */
export class Line {
  prefix = "";
  text = "";
  /** Columns of white space ahead. */
  indent = 0;
  /** What follows the white space ahead. */
  content = "";

  constructor(text: string) {
    this.setText(text);
  }

  get isBlank(): boolean {
    return this.content === "";
  }

  setText(text: string): void {
    this.text = text;
    this.content = text.replace(/^[ \t]+/, "");
    const space = text.slice(0, text.length - this.content.length);
    this.indent = space.includes("\t") ? this.#expandTabs(space, Number.POSITIVE_INFINITY).length : space.length;
  }

  advance(columns: number): void {
    if (columns === 0) return;
    const text = this.text.slice(0, columns).includes("\t") ? this.#expandTabs(this.text, columns) : this.text;
    this.prefix += text.slice(0, columns);
    this.setText(text.slice(columns));
  }

  toString(): string {
    return this.prefix + this.text;
  }

  /** Expands those that start within so many columns. */
  #expandTabs(text: string, columns: number): string {
    let passed = "";
    let index = 0;
    for (; passed.length < columns && index < text.length; index++) {
      const character = text.charAt(index);
      passed +=
        character === "\t" ? " ".repeat(TAB_STOP - ((this.prefix.length + passed.length) % TAB_STOP)) : character;
    }
    return passed + text.slice(index);
  }
}
