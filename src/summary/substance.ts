// How much a sentence tells. "Fix these" and "All tests pass" could be said in any session, so they tell nothing of
// this one. Only English words are discounted, so a sentence in another language always tells.

const GRAMMAR = `about above after again all already also and another any anything are been before below both but can could
  did does done each else everything few first following for four from had has have her here how into its just last let like
  many may maybe more most much need new next not now off once one only other our out over same second should some something
  still such sure than that the their them then there these they thing think this those three through too two under very
  want was well were what when where which while who why will with would yet you your don doesn didn isn`;
const SHOP_TALK = `add address ahead apply branch bug build change chat check clean code commit complete continue create
  current debug description detail diff discuss error exit explain fail failure figure file final finding fine finish fix
  found full get give going good got great green happen help idea implement implementation investigate issue item keep land
  local look made make meaningful merge open origin pass plan please problem proceed project pull push quick read ready repo
  repository request result resume retry review right run script see ship shipped short show sound start state status step
  successfully suite summary take task tell test thank thought try update use verified work wrong yeah yep yes okay committed
  until fair enough proper point stopping uncommitted unstaged staged comment latest recent whole`;
const ENDINGS = ["", "s", "es", "d", "ed", "ing"];
const COMMON = new Set(`${GRAMMAR} ${SHOP_TALK}`.split(/\s+/).flatMap((word) => ENDINGS.map((end) => word + end)));

/** A hash or a link names something, but does not say what it is. */
const OPAQUE = /\[redacted\]|\bhttps?:\S+|\b(?=[a-f]*\d)[\da-f]{7,40}\b/g;
const WORD =
  /\d(?:\.| ?[+*] ?)\d[\w.-]*|\bv\d|[a-z\u00c0-\u1fff][\w./\u00c0-\u1fff-]+[\w\u00c0-\u1fff]|[\u3040-\ud7af]{2}/g;
const STEM_CHARS = 5;
const COMPARED_CHARS = 3000;

/** "This project" is clear to anyone, and "a test that fails" points at nothing. */
const POINTER =
  /\b(?:this|these|those)\b(?! (?:\w+ )?(?:repo|project|branch|PR\b|app\b|codebase))|(?:^|^\S+ |\b(?:do|for|to|of|on|in|with|like|about) )that\b|\bthat(?: \w+)?(?:[,.?!]|$)/i;
const ALLUSION =
  /\b(?:both|again|above|thing|stuff|the (?:latter|rest)|you (?:\w+ed|said)|your (?!help)\w+|(?:option|step|point|item|finding|do) #?[\dBC])\b|\b(?:then|ones?)\W*$/i;
const PRONOUN = /\b(?:it|its|they|them|here)\b/i;

const particularWordsOf = (text: string) =>
  (text.toLowerCase().replace(OPAQUE, "").match(WORD) ?? []).filter((word) => !COMMON.has(word));

/** The number of words that are particular to this sentence. */
export const substanceOf = (sentence: string) => particularWordsOf(sentence).length;

/** How many of the sentence's particular words the start of the other text holds too, in whatever form. */
export function countShared(sentence: string, other: string): number {
  const text = other.slice(0, COMPARED_CHARS).toLowerCase();
  const stems = new Set(particularWordsOf(sentence).map((word) => word.slice(0, STEM_CHARS)));
  return [...stems].filter((stem) => text.includes(stem)).length;
}

/** Whether the text holds half of the sentence's particular words, or else `enough` of them. */
export const isAbout = (sentence: string, text = "", enough = Infinity) =>
  countShared(sentence, text) >= Math.max(1, Math.min(enough, substanceOf(sentence) / 2));

/** Whether it needs what was said before it. A pronoun does, unless the sentence has named something by then. */
export function leansOnContext(sentence: string): boolean {
  const [named = "", rest] = sentence.split(PRONOUN, 2);
  return POINTER.test(sentence) || ALLUSION.test(sentence) || (rest !== undefined && substanceOf(named) < 2);
}
