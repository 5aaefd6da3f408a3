// Chat bots' tokens, which begin with the bot's id and so have no prefix.
import { isRandom } from "../evidence/randomness.ts";
import type { ClueRule } from "../rule.ts";

/** Each is matched at the clue. Its group is the part of the token that comes before. */
const TELEGRAM = /(?<=((?:bot)?\d{8,10})):AA[\w-]{33}/y;
const DISCORD = /(?<=(?<![\w.-])([MNO][\w-]{23,25}))\.G[\w-]{5}\.[\w-]{27,40}(?![\w-])/y;

export const botToken: ClueRule = {
  name: "bot-token",
  clues: [":aa", ".g"],
  atClue(text, start) {
    const pattern = text[start] === ":" ? TELEGRAM : DISCORD;
    pattern.lastIndex = start;
    const [rest, id] = pattern.exec(text) ?? [];
    return rest && id && (pattern === TELEGRAM || isRandom(rest)) ? [[start - id.length, start + rest.length]] : [];
  },
};
