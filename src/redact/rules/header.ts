// The HTTP headers that carry a login: `Authorization: Basic …`, `Bearer …` and `Cookie: …`.
import { lookOf, looksFrom } from "../evidence/look.ts";
import { secretAt } from "../evidence/value.ts";
import type { ClueRule, Span } from "../rule.ts";
import { matchEnd, REACH } from "../text.ts";

/** Up to the value, also as code writes a header: `"Cookie": "`, `["Cookie"] = "` or `("Cookie", "`. */
const SEPARATOR = /(?:\\?["']\]?[ \t]{0,8}[:=,]|\]?[ \t]{0,8}[:=])[ \t]{0,8}\\?["'`]?/.source;
const AUTHORIZATION = new RegExp(`authorization${SEPARATOR}[a-z][a-z-]{2,20}[ \\t]{1,8}`, "iy");
const BEARER = /bearer[ \t]{1,8}/iy;
const COOKIE = new RegExp(`(?:cookie${SEPARATOR}|(?:cookie| -b) ["'])(?=[\\w.-]{1,64}=)`, "iy");
const REST_OF_HEADER = /[^\r\n"'`\\]*/y;

export const header: ClueRule = {
  name: "header",
  clues: ["authorization", "bearer", "cookie", " -b "],
  atClue: (text, start) => [
    ...secretAt(text, matchEnd(AUTHORIZATION, text, start), looksFrom("numbered")),
    ...secretAt(text, matchEnd(BEARER, text, start), looksFrom("hex")),
    ...cookiesAt(text, matchEnd(COOKIE, text, start)),
  ],
};

/** If one cookie looks like a secret, all go: their names do not say which of them logs you in. */
function cookiesAt(text: string, start: number | undefined): Span[] {
  if (start === undefined) return [];
  const head = text.slice(start, start + 4 * REACH);
  const values = head.slice(0, matchEnd(REST_OF_HEADER, head, 0)).match(/(?<==)[^\s;]{8,}/g) ?? [];
  const hasSecret = values.some((value) => looksFrom("numbered").includes(lookOf(value)));
  return hasSecret ? [[start, matchEnd(REST_OF_HEADER, text, start) ?? start]] : [];
}
