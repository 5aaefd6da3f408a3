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
  successfully suite summary take task tell test thank thought try update use verified work wrong yeah yep yes okay committed until fair enough proper point stopping uncommitted unstaged staged comment latest recent`;
const COMMON = new Set(`${GRAMMAR} ${SHOP_TALK}`.split(/\s+/));

/** A hash or a link names something, but does not say what it is. */
const OPAQUE = /\[redacted\]|\bhttps?:\S+|\b(?=[a-f]*\d)[\da-f]{7,40}\b/g;
const WORD = /\d(?:\.| ?[+*] ?)\d[\w.-]*|[a-z\u00c0-\u1fff][\w./\u00c0-\u1fff-]+[\w\u00c0-\u1fff]|[\u3040-\ud7af]{2}/g;

/** The number of words that are particular to this sentence. */
export function substanceOf(sentence: string): number {
  const words = sentence.toLowerCase().replace(OPAQUE, "").match(WORD) ?? [];
  const isCommon = (word: string) =>
    COMMON.has(word) || COMMON.has(word.replace(/(?:e?s|ed|ing)$/, "")) || COMMON.has(word.replace(/[ds]$/, ""));
  return words.filter((word) => !isCommon(word)).length;
}
