// What a value looks like, apart from where it stands.
import { matchAny } from "../../base/patterns.ts";
import { isHarmless } from "./harmless.ts";
import { isRandom } from "./randomness.ts";

/** From the least suspicious to the most. */
const LOOKS = [
  "harmless", // $TOKEN, <your key>, ./key.pem, false
  "words", // swordfish, db-root-v2, argon2id
  "odd word", // hunter2, correcthorsebattery
  "numbered", // admin123, Lisbon_2019
  "hex", // a key, but just as well a hash or a UUID
  "cryptic", // x7kq2mzp, p@ss_w0rd, but also some names in code
  "typed", // Tr0ub4dor, Summer2024!, as people write passwords and never names
  "random", // 16 or more characters drawn by a machine
] as const;

export type Look = (typeof LOOKS)[number];

export function looksFrom(least: Look): readonly Look[] {
  return LOOKS.slice(LOOKS.indexOf(least));
}

/** Technical terms, whose digits say nothing about a password. */
const TERM = matchAny(
  [
    /(?:sha|md|base|utf|ucs|int|float|aes|rsa|des|crc|win|rfc|iso|pkcs|cve|erc|tls|ssl|http|ipv|gpt|arm|amd)[_-]?\d+/,
    /(?:argon|[bs]crypt|pbkdf|blake|chacha|poly|oauth|auth|secp|latin|python|windows|node|web|log|sqlite|krb|asn|sigv)\d+(?:[kr]1)?/,
    /(?:25519|x509|x86|b64|i18n|l10n|a11y|k8s|e2e|[a-z]{3}2[a-z]{3}(?![a-z\d])|utf8mb4|1password)|(?<![a-z\d])(?:s3|ec2|v\d\d?|2fa|p\d\d?)(?![a-z\d])/,
    /(?<=[a-z])(?:16|32|64|128|256|384|512|1024|2048|4096)(?!\d)/,
  ],
  "gi",
);
const TICKET = /^[A-Z]{1,10}-?\d+$/;
const HEX = /(?<![a-z\d])(?:0x)?(?=\d*[a-f])(?=[a-f]*\d)[a-f\d]{16,}(?![a-z\d])/i;
export const UUID = /[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}/i;
const LONG_RUN = /[A-Za-z\d+/]{16,}/g;

const SIGNS_OF_PASSWORD = matchAny([
  /[A-Za-z][013457]{1,2}[a-z]{2}|[a-z][013457]{1,2}[a-z]/, // digits for letters
  /^(?!\w+#\d+$|\w+\*+$)(?=.*\d)(?=.*[A-Za-z]{2}).+[!@#$%^&*]/, // letters, a digit and a sign, unlike Bug#12
  /^[A-Z][a-z]*[@$]+[a-z]+/, // signs for letters
]);
const BOTH_CASES_AND_DIGIT = /^(?=.*[A-Z])(?=.*[a-z])(?=.*\d)/;
const UNLIKE_A_NAME = matchAny([
  /^[A-Za-z\d]+[!@#$%^&*][\w!@#$%^&*]*$/, // a sign
  /^[A-Z][a-z]*[013457][a-z]{2}[a-z\d-]*$/, // a word with digits for letters
  /^(?=[\w-]{8,16}$)(?!.*[a-z]{5})(?=.*[A-Za-z]\d[a-z])(?:\D+\d+){2}/, // scattered digits, and no whole word
]);
const WORD_WITH_NUMBER = /[A-Za-z][a-z]\d{2}|[A-Z]{3}\d{3}|[a-z]\d[a-z]\d|[A-Z][a-z]{2,}[_.([{-]\d{2,4}[)\]}]?$/;
const ODD_WORD = /^[A-Za-z]*\d[A-Za-z\d]*$|^[a-z]{16,}$/;

/** Where telling names stand close together, each of them asks about the same few values. */
const recentLooks = new Map<string, Look>();
const MAX_RECENT_LOOKS = 100;

export function lookOf(value: string): Look {
  const look = recentLooks.get(value) ?? judge(value);
  if (recentLooks.size >= MAX_RECENT_LOOKS) recentLooks.clear();
  recentLooks.set(value, look);
  return look;
}

function judge(value: string): Look {
  if (isHarmless(value)) return "harmless";
  if (/^[a-z ]{19}$/.test(value) && isRandom(value)) return "cryptic"; // an app password, in groups of four
  if (isNoise(value)) return "random";
  if (/\s/.test(value) || TICKET.test(value)) return "words";
  if (HEX.test(value) || UUID.test(value)) return "hex";
  if (value.match(LONG_RUN)?.some((run) => isRandom(run.replace(TERM, "_")))) return "random";

  const plain = value.replace(TERM, "_");
  const scrambled = /[A-Za-z]/.test(plain) && /\d/.test(plain) && isRandom(plain);
  if (scrambled && /^[\w+/=.~-]{20,}$/.test(plain)) return "random";
  if (plain.length >= 8 && (scrambled || SIGNS_OF_PASSWORD.test(plain))) {
    return BOTH_CASES_AND_DIGIT.test(value) && UNLIKE_A_NAME.test(value) ? "typed" : "cryptic";
  }
  if (plain.length >= 8 && WORD_WITH_NUMBER.test(plain)) return "numbered";
  return plain.length >= 6 && ODD_WORD.test(plain) ? "odd word" : "words";
}

/** Drawn from the whole keyboard, as the salts of WordPress are: many different signs, and hardly a word. */
function isNoise(value: string): boolean {
  if (value.length < 24 || !/\d/.test(value) || (value.match(/[a-z]{4}| /g)?.length ?? 0) > value.length / 12)
    return false;
  return new Set(value.match(/[!#$%&*+;<>?@^|~]/g)).size >= 5;
}
