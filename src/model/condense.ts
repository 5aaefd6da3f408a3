// Fits a text of any length into a fixed size, in fixed memory: its start, its end, and even samples of the middle.

/** About 15,000 tokens. */
export const MAX_MATERIAL_CHARS = 60_000;

const OMISSION = "[…]";
const SEPARATOR = "\n\n";
/** What a piece costs besides its text: a separator, and perhaps a mark of omission. */
const OVERHEAD = OMISSION.length + 2 * SEPARATOR.length;

interface Piece {
  index: number;
  text: string;
}

/** Keeps a text's start and end, since the one says what it is about and the other how it came out. */
export function dropMiddle(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = Math.max(0, (maxChars - OMISSION.length) >> 1);
  const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, "");
  // Copied, since a slice would keep the whole of a huge text in memory.
  return Buffer.from(start + OMISSION + end).toString();
}

export class Condenser {
  readonly #maxChars: number;
  /** All the pieces, for as long as they fit. */
  #whole: string[] | undefined = [];
  #wholeChars = -SEPARATOR.length;
  readonly #head: Piece[] = [];
  #middle: Piece[] = [];
  readonly #tail: Piece[] = [];
  #tailChars = 0;
  #count = 0;
  /** The middle keeps one piece in this many. It doubles whenever the middle outgrows its share. */
  #stride = 1;

  constructor(maxChars = MAX_MATERIAL_CHARS) {
    this.#maxChars = maxChars;
  }

  /** Adds the next piece, such as one message. Redact it first: half a secret is not recognised. */
  add(text: string): void {
    this.#wholeChars += SEPARATOR.length + text.length;
    if (this.#wholeChars > this.#maxChars) this.#whole = undefined;
    this.#whole?.push(text);
    const piece = { index: this.#count++, text: dropMiddle(text, this.#maxChars / 8 - OVERHEAD) };
    if (this.#head.length === piece.index && costOf([...this.#head, piece]) <= this.#maxChars * 0.25) {
      this.#head.push(piece);
      return;
    }
    this.#tail.push(piece);
    this.#tailChars += costOf([piece]);
    while (this.#tailChars > this.#maxChars * 0.4) {
      const oldest = this.#tail.shift() as Piece;
      this.#tailChars -= costOf([oldest]);
      this.#sample(oldest);
    }
  }

  text(): string {
    if (this.#whole) return this.#whole.join(SEPARATOR);
    const pieces = [...this.#head, ...this.#middle, ...this.#tail];
    const followsGap = ({ index }: Piece, position: number) => index > (pieces[position - 1]?.index ?? -1) + 1;
    return pieces
      .flatMap((piece, position) => (followsGap(piece, position) ? [OMISSION, piece.text] : piece.text))
      .join(SEPARATOR);
  }

  #sample({ index, text }: Piece): void {
    if (index % this.#stride !== 0) return;
    this.#middle.push({ index, text: dropMiddle(text, this.#maxChars / 50) });
    while (costOf(this.#middle) > this.#maxChars * 0.35 && this.#stride <= index) {
      this.#stride *= 2;
      this.#middle = this.#middle.filter((kept) => kept.index % this.#stride === 0);
    }
  }
}

const costOf = (pieces: Piece[]) => pieces.reduce((sum, { text }) => sum + text.length + OVERHEAD, 0);
