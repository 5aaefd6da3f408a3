// The twelve or more short words that unlock a wallet.
import type { ClueRule } from "../rule.ts";
import { matchEnd } from "../text.ts";

const LEAD_IN = /(?:mnemonic|(?<=(?:seed|recovery|secret)[ _-]?)phrase)(?: is)?[\s"'`*:=]{1,12}/iy;
const PHRASE = /(?:[a-z]{3,8} ){11,23}[a-z]{3,8}(?![\w-])/y;
/** Sentences have these, and the word lists of wallets do not. */
const SMALL_WORD = /\b(?:the|and|for|are|was|with|not|its|has|from|which)\b/;

export const recoveryPhrase: ClueRule = {
  name: "recovery-phrase",
  clues: ["mnemonic", "phrase"],
  atClue(text, clueStart) {
    const start = matchEnd(LEAD_IN, text, clueStart);
    const end = start && matchEnd(PHRASE, text, start);
    return start && end && !SMALL_WORD.test(text.slice(start, end)) ? [[start, end]] : [];
  },
};
