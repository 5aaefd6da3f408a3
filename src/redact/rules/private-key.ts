// PEM, OpenSSH and PGP private keys: whole, inside a string, or cut short.
import type { ClueRule } from "../rule.ts";
import { matchEnd } from "../text.ts";

const KEY_BEGIN = /-----BEGIN [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_END = /-----END [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_MATERIAL = /[A-Za-z0-9+/]{32}|^\s*[A-Za-z0-9+/=]{4}[\sA-Za-z0-9+/=]*$/;
const MAX_KEY_CHARS = 32_768;
/** One line of a key, after whatever a quote, string literal or numbered listing puts between two lines. */
const KEY_LINE =
  /(?:\\{1,2}[nr]|[\s"'>+,]|\d{1,6}[→\t]){0,64}?(?:[A-Za-z0-9+/]{16}[A-Za-z0-9+/]*=*|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,128})/y;
const KEY_LAST_LINE = /(?:\n|\\n)[A-Za-z0-9+/]{1,15}=*(?=$|[\n"'\\…])/y;

export const privateKey: ClueRule = {
  name: "private-key",
  clues: ["-----begin"],
  atClue(text, start) {
    const body = matchEnd(KEY_BEGIN, text, start);
    if (body === undefined) return [];
    const end = endOfWholeKey(text, body) ?? endOfCutKey(text, body);
    // A marker with no key after it, as in code that looks for one, is not a secret.
    return end > body ? [[start, end]] : [];
  },
};

function endOfWholeKey(text: string, body: number): number | undefined {
  const nextMarker = text.indexOf("-----", body);
  if (nextMarker < 0 || nextMarker - body > MAX_KEY_CHARS) return undefined;
  return KEY_MATERIAL.test(text.slice(body, nextMarker)) ? matchEnd(KEY_END, text, nextMarker) : undefined;
}

function endOfCutKey(text: string, body: number): number {
  let end = body;
  for (let next = matchEnd(KEY_LINE, text, end); next; next = matchEnd(KEY_LINE, text, end)) {
    // A header line that swallowed the next key's marker would make hostile text quadratic.
    if (text.slice(end, next).includes("-----")) break;
    end = next;
  }
  return matchEnd(KEY_LAST_LINE, text, end) ?? end;
}
