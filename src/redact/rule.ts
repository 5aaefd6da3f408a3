// What a rule is. Each kind of rule is asked at one kind of place, and answers with the secrets that it sees there.
import type { Name } from "./evidence/name.ts";

export type Span = [start: number, end: number];

/** Asked at every name that tells of a secret, such as `DB_PASSWORD` or the word "token". */
export interface NameRule {
  name: string;
  atName(text: string, name: Name): Span[];
}

/** Asked wherever one of its clues appears. */
export interface ClueRule {
  name: string;
  /** Plain lower-case text, which is found in any case. */
  clues: readonly string[];
  atClue(text: string, start: number): Span[];
}

/** Asked at every long run of letters, digits and `_+/-` that holds a digit. */
export interface RunRule {
  name: string;
  atRun(text: string, run: Span): Span[];
}

export type Rule = NameRule | ClueRule | RunRule;
