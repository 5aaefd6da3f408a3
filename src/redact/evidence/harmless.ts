// Values that are no secret, whatever stands next to them.
import { matchAny } from "../../base/patterns.ts";
import { wordSet } from "../text.ts";

/** Filled in when a program runs. A sign followed by something that is no variable's name may start a password. */
const REFERENCE = matchAny([
  /\$[{(]|\{\{|#\{|<[%?]/, // ${NAME}, $(command), {{ name }}, #{name}, <%= name %>
  /^\$(?:[A-Z_]+\d{0,2}(?:_[A-Z\d]+)*|[a-z_]+(?:[A-Z][a-z]+)*\d?|\d+)(?:$|->|[-:./[$])/, // $NAME, $name, $1
  /^[*%]?\{(?!\w*\d[A-Za-z]{2})[\w.[\]:!]*(?:\}(?:$|[\d{:._/-])|$)/, // {name}
  /^%(?:\w+%$|\(\w+\)|[-.\d*]*[a-z](?![A-Za-z\d]))/, // %NAME%, %(name)s, %s
  /^[:@][A-Za-z_]+\d?$/, // :name and @name in SQL
]);

/** Stands for a secret that is not shown. */
const STAND_IN = matchAny(
  [
    /^<[\w|/][^>]*>$|^<[a-z_|/-]+\d?$|^<\w[\w -]*>|^\[[a-z _-]+\]$|^__\w+__$/, // <your key>, [FILTERED], __NAME__
    /\[redacted|\.\.\.|…|\*\*\*|x{5}|^[\W_x]*$/, // masked or cut
    /(?:^|[_ -])(?:your|example|placeholder|dummy|fake|insert|replace|change[_ -]?(?:me|this|it))(?:$|[_ -])/,
  ],
  "i",
);

const PLACE = matchAny([
  /^[a-z][\w+.-]{1,20}:\/\/|^(?:arn|urn|unix|file):/, // a URL
  /^(?:~|\.{1,2}|\/[a-z]{2,12}|\/Users)\/[\w./@-]*$|^\/[a-z][a-z/_-]*$|^[A-Z]:\\/, // a path
  /^[\w./@-]+\.(?:[cm]?[jt]sx?|json|ya?ml|toml|txt|md|py|rb|go|rs|java|php|sh|sql|html|css|pem|crt|key|p12|log|conf|env)(?:$|:)/,
  /^[\w.+@-]+\.(?:com|org|net|io|dev|local)(?:$|[:/])|^[\w.-]+:\d{2,5}$|@localhost$/, // a host or an e-mail address
  /^0x[\dA-Fa-f]{40}$/, // an account on a blockchain
]);

/** Counts, fractions, versions, dates and error codes. Five digits or more may be a PIN. */
const NUMBER =
  /^-?(?:\d{1,4}[a-z+%]{0,3}|0\.\d+|\d\.\d+e-?\d+|0x[\da-f]{1,16}u?l{0,2})$|^[v^~]?\d+\.\d+\.\d|^\d{4}-\d\d-\d\d/i;

/** A regular expression, or text that is written in escapes. */
const PATTERN =
  /^\/?\^[[(\\.]|\[[\w-]*(?:a-[fz]|A-Z|0-9)|\[\^|\.[*+](?:$|[/?)])|\\[dsw][+*{]|\\[ux][\dA-Fa-f]{2}|\\f[BIRP\d]/;

/** Switches, types, states and the words for a secret itself. */
const ORDINARY_WORDS = wordSet(`
  true false yes no on off null nil none undefined empty blank default auto always never ask prompt todo tbd n/a unset
  enabled disabled required optional include omit same-origin inherit read write hidden masked hashed encrypted plain
  missing invalid incorrect wrong expired ok error unknown same set
  weak strong mismatch valid done pending present plaintext cleartext hash digest bcrypt scrypt files compat
  string str text char varchar nvarchar varchar2 bytes bytes32 number int integer boolean bool any object value input await new function
  password passwd passphrase pass pwd pw secret token key apikey credentials user username name test foo bar`);

export function isHarmless(value: string): boolean {
  if (value.length < 3 || ORDINARY_WORDS.has(value.toLowerCase().replace(/[.!?:]$/, ""))) return true;
  return [REFERENCE, STAND_IN, PLACE, NUMBER, PATTERN].some((pattern) => pattern.test(value));
}

const LABEL = matchAny([
  /^[A-Z][a-zß-ž-]*(?:[.!?:]?$| )|^[^ -~]|(?:^\d\S*| \d+) [a-z]/, // a capitalised word or sentence, another script, or a count
  /^[a-z]{4,11}[^e]ed$/, // a state, such as "unchanged"
  /^[a-z]+(?:\.[a-z]\w+){2,}$/, // the key of a translation
  /^[a-z]+\|[a-z]+/, // rules for validation
  /(?:^| )(?:is|are|be|not|must|should|to|the|of|or|for|at|your|too|please|enter|\w+n't)(?: |$)/,
]);

/** Whether words were written for people to read, as a form's labels and messages are. */
export function isLabel(words: string): boolean {
  return LABEL.test(words);
}
