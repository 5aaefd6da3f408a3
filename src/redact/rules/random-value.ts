// A long random value with no telling word, in a place where keys go: `MAILGUN=…`, `X-Acme-Team: …`, `Stripe("…")`.
// A hash or an id can stand there too, but those are hexadecimal or have a name that says what they are.
import { matchAny } from "../../base/patterns.ts";
import { lookOf } from "../evidence/look.ts";
import { announcesFact } from "../evidence/name.ts";
import type { RunRule } from "../rule.ts";
import { lineBefore, matchEnd } from "../text.ts";
import { isIdentifier } from "./prefixed-token.ts";

const MIXED = /(?=[a-z_+/-]*[A-Z\d])(?=[A-Za-z_+/-]*\d)(?=[A-Z\d_+/-]*[a-z])[\w+/-]{24,100}={0,2}(?![\w+/=-]|\.\w)/y;

/** Each ends where the value starts, and has the name that it is given to as its group. */
const PLACE = matchAny([
  /(?:^|[\s"'`])([A-Z][A-Z\d_]{2,})(?:=|: | = )["']?$/, // an environment variable
  /(?:^|[\s"'`])([Xx]-[\w-]+)["']?: ["']?$/, // a service's own header
  /\b([A-Z]\w+|\w*[cC]lient|(?:init|configure|cookie|session|encrypt|decrypt)\w*)(?:\.[nN]ew|::new)?\(b?["']$/, // what a service's client is made from
]);
/** Names with "token" or "key" in them are judged as assignments, which know a page token from a secret one. */
const NO_SECRET =
  /pub|site|cert|data(?![a-z])|image|mint|wallet|account|program|sheet|folder|^[A-Z_]*_(?:client|ca)$|token|key/i;

export const randomValue: RunRule = {
  name: "random-value",
  atRun(text, [start]) {
    const end = matchEnd(MIXED, text, start);
    if (!end) return [];
    const value = text.slice(start, end);
    // Pasted as a whole message, it is the answer to "what is your key?".
    const isAlone = start === 0 && text.trimEnd() === value;
    const isPlaced = isAlone ? /^[A-Za-z\d]{32,}$/.test(value) : isGivenToService(lineBefore(text, start));
    return isPlaced && lookOf(value) === "random" && !isIdentifier(value) ? [[start, end]] : [];
  },
};

function isGivenToService(before: string): boolean {
  const name = PLACE.exec(before.slice(-64))?.slice(1).find(Boolean);
  return name !== undefined && !NO_SECRET.test(name) && !announcesFact(`${name}=`);
}
