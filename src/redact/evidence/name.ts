import { matchEnd, wordList, wordSet } from "../text.ts";

/** What a name says about its value. */
export type Meaning =
  | "password" // surely a password, which can be any word
  | "secret" // perhaps a password: `secret`, `pass`, `PASSWORD_EU`
  | "token" // made by a machine: `token`, `API_KEY`
  | "key" // often something else: `APP_KEY`, `salt`
  | "login" // a password may be among what follows: `auth`, `login`
  | "hint"; // usually something else: `key`, `jwt`

export interface Name {
  start: number;
  end: number;
  text: string;
  meaning: Meaning;
}

const FOREIGN_PASSWORD = wordList(
  "passwort kennwort contraseña senha wachtwoord hasło lösenord пароль 密码 密碼 口令 パスワード 비밀번호",
);
const FOREIGN_TOKEN = wordList("schlüssel ключ токен 密钥 秘钥 令牌 トークン apiキー 토큰");

/** Every telling name holds one of these. */
export const NAME_CLUES = [
  ...wordList("pass pw psw psk secret securestring cred token key auth login salt pepper jwt hmac cookies"),
  ...wordList("dockerconfig fernet bcrypt. wifi sessid"),
  ...wordList('_pat= _pat: _pat" _pk= _sk= _admin= _api= -access: _signing= _license='),
  ...["_pat ", "log in", "sign in"],
  ...FOREIGN_PASSWORD,
  ...FOREIGN_TOKEN,
];

/** Before `pass` or `pw`, these make it a password. */
const ACCOUNT = /db|database|mysql|pg|postgres|redis|smtp|mail|ftp|admin|root|user|default|wifi|bind|store|key|require/;

/** The first that matches a word gives its meaning. Words are often run together, as in `PGPASSWORD` and `apikey`. */
const MEANINGS: [RegExp, Meaning][] = [
  [/(?<!^no)pass(?:word|wd|phrase|code)$/, "password"],
  [new RegExp(`^(?:${ACCOUNT.source})(?:pass|pwd|pw|psw)$`), "password"],
  [/^(?:pass|passe|pwd|pw|psw|psk|securestring)$|(?:passwords|secrets?|creds|credentials?)$/, "secret"],
  [/tokens?$|sessid$|(?:api|access|secret|private|auth|app)keys?$/, "token"],
  [/^(?:salt|pepper|pat|fernet|dockerconfigjson|cookies)$/, "key"],
  [/auth$|^(?:authorization|authenticate|login|bcrypt|wifi)$/, "login"],
  [/^(?:keys?|jwt|hmac)$/, "hint"],
  [new RegExp(FOREIGN_PASSWORD.join("|")), "password"],
  [new RegExp(FOREIGN_TOKEN.join("|")), "token"],
];

/** Before `key`, these make it a secret one. */
const SECRET_KEYS = wordSet(`
  api access secret private priv signing encryption master account auth client admin license licence subscription
  preshared shared unseal recovery jwt hmac`);
/** Names that leave out the word `key`, as `ALGOLIA_ADMIN` does. */
const KEY_ENDINGS = wordSet("pk sk api admin access license signing");
/** Before `key` or `token`, these make it no secret. */
const OTHER_SENSES = wordSet(`
  public pub publishable site host gpg pgp recv cache primary foreign sort partition idempotency object row s3
  map hash index lookup dedupe unique query page next continuation cursor sync cancellation unexpected lock request
  starting kms`);
/** Before `pass`, these make it a filter or a round of work. */
const OTHER_PASSES = wordSet("low high band first second third final render shader compiler optimizer");
/** Before `password`, these make it an action, a switch or a message, whose value is an ordinary word. */
const ABOUT_PASSWORDS = wordSet(`
  forgot forgotten reset change update show hide toggle has is use uses ask prompt require requires enable allow remember
  save check validate verify enter wrong invalid incorrect weak missing error errors label field icon`);
/** These name a fact about a secret, or something else that only looks like one. */
const FACTS = wordSet(`
  id ids uuid guid sid name names user username email file path dir url uri host endpoint address arn ref hash hashed
  digest checksum sha sha1 sha256 md5 fingerprint thumbprint commit revision etag integrity nonce request trace type
  algorithm alg method prefix header field label version length size limit count ttl expiry regex pattern chars alphabet env`);
/** After a telling word, these change nothing. */
const NEUTRAL = /^(?:\d+|v\d|value|data|base|prod|production|staging|dev|test|live|old|new)$/;

/** Any other word after it weakens it: `token_github` holds a token, but `token_stream` does not. */
const WHEN_QUALIFIED: Partial<Record<Meaning, Meaning>> = {
  password: "secret",
  secret: "key",
  token: "key",
  key: "hint",
};

/** How far a name may reach on each side of its clue. A run that is longer on both is data. */
const MAX_SIDE_CHARS = 48;
const NAME_HEAD = /(?<=([\w-]{0,48}))/y;
const NAME_TAIL = /[\w-]{0,48}/y;
const LOG_IN = /\b(?:log|sign) in\b/iy;
const FOREIGN_WORD = new RegExp([...FOREIGN_PASSWORD, ...FOREIGN_TOKEN].join("|"), "iy");

/** The name around a clue, unless it tells of no secret. */
export function readName(text: string, clueStart: number): Name | undefined {
  const phraseEnd = matchEnd(LOG_IN, text, clueStart);
  if (phraseEnd) return { start: clueStart, end: phraseEnd, text: "login", meaning: "login" };
  NAME_HEAD.lastIndex = clueStart;
  let start = clueStart - (NAME_HEAD.exec(text)?.[1]?.length ?? 0);
  if (clueStart - start === MAX_SIDE_CHARS && /[\w-]/.test(text.charAt(clueStart + MAX_SIDE_CHARS))) return undefined;
  // The letter of an escaped line end is no part of the name.
  if (text[start - 1] === "\\" && /[nrt]/.test(text.charAt(start))) start++;
  const end = matchEnd(FOREIGN_WORD, text, clueStart) ?? matchEnd(NAME_TAIL, text, clueStart) ?? clueStart;
  const name = text.slice(start, end);
  const words = wordsOf(name);
  // Most clues are parts of ordinary words, such as "passed" and "author".
  if (!words.some((word) => meaningOfWord(word) || KEY_ENDINGS.has(word))) return undefined;
  // In "API key" and "tls.key", the word before is part of the name.
  const wordBefore = /(?:\\[nrt])?([A-Za-z]+)[ .]$/.exec(text.slice(Math.max(0, start - 16), start))?.[1] ?? "";
  const meaning = meaningOf(words, wordBefore.toLowerCase());
  return meaning && { start, end, text: name, meaning };
}

function meaningOf(words: string[], wordBefore: string): Meaning | undefined {
  const position = words.findLastIndex(meaningOfWord);
  if (position < 0) return words.length > 1 && KEY_ENDINGS.has(words.at(-1) ?? "") ? "key" : undefined;
  const qualifiers = words.slice(position + 1).filter((word) => !NEUTRAL.test(word));
  if (qualifiers.some((word) => FACTS.has(word))) return undefined;
  const meaning = meaningOfLastWord(words.slice(0, position + 1), wordBefore);
  return meaning && qualifiers.length > 0 ? WHEN_QUALIFIED[meaning] : meaning;
}

function meaningOfLastWord(words: string[], wordBefore: string): Meaning | undefined {
  const word = words.at(-1) ?? "";
  const previous = words.at(-2) ?? wordBefore;
  const isCompound = words.length > 1;
  if (/key|token/.test(word) && (OTHER_SENSES.has(previous) || words.includes("public"))) return undefined;
  if (word === "pass" && OTHER_PASSES.has(previous)) return undefined;
  if (word === "password" && isCompound && ABOUT_PASSWORDS.has(previous)) return "secret";
  if (/^keys?$/.test(word)) {
    if (SECRET_KEYS.has(previous)) return previous === "secret" ? "secret" : "token";
    return isCompound ? "key" : "hint";
  }
  return isCompound && meaningOfWord(previous + word) === "password" ? "password" : meaningOfWord(word);
}

function meaningOfWord(word: string): Meaning | undefined {
  return MEANINGS.find(([pattern]) => pattern.test(word))?.[1];
}

/** `DBPassword2` gives `db`, `password` and `2`. */
export function wordsOf(name: string): string[] {
  const spaced = name
    .replace(/SecureString|WiFi/, (word) => word[0] + word.slice(1).toLowerCase())
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})[A-Za-z](?=\d)/g, "$& ");
  return spaced.toLowerCase().match(/[^\s_.:/-]+/g) ?? [];
}

/** Whether the text is itself a name for a secret, as `db_password` and `auth/SET_TOKEN` are. */
export function namesSecret(text: string): boolean {
  return wordsOf(text).some((word) => meaningOfWord(word.replace(/\d$/, "")));
}

/** Whether the text ends by saying that an id, a hash or the like comes next, as `commit ` and `"userId": "` do. */
export function announcesFact(text: string): boolean {
  const label = /([A-Za-z][\w-]*)\W{1,6}$/.exec(text.slice(-40))?.[1] ?? "";
  return FACTS.has(wordsOf(label).at(-1) ?? "");
}
