// The password or token before the @ of an address: `postgres://app:…@db`, `https://…@host`, `root:…@tcp(db)/app`.
import { type Look, lookOf, looksFrom } from "../evidence/look.ts";
import { namesSecret } from "../evidence/name.ts";
import { withoutEscapes } from "../evidence/value.ts";
import type { ClueRule } from "../rule.ts";

const MAX_LOGIN_CHARS = 600;

/** Each is matched at the clue, and its group is the secret. The first that matches decides. */
const FORMS: { pattern: RegExp; looks: readonly Look[] }[] = [
  { pattern: /:\/\/([\w-]{20,200})(?::|:x-oauth-basic)?@/dy, looks: ["hex", "random"] },
  // People do not encode their passwords, so one runs to the last @ before the host.
  {
    pattern: /:\/\/[^\s:/?#"'`[\]]{0,256}:(?!\d{1,5}(?:\/|[?#]\w*=))([^\s/"'`]{1,256})@[\w[${<\\]/dy,
    looks: looksFrom("words"),
  },
  // With a slash in it, it could also be a port and a path.
  { pattern: /:\/\/[\w.-]{0,64}:(?!\d{1,5}[/?#])([^\s:"'`@]{1,128})(?<!\/)@[\w[$]/dy, looks: looksFrom("numbered") },
  // Go's MySQL driver
  { pattern: /(?<=(?<![\w.-])[\w.-]{1,64}:([^\s"'`:]{1,128}))@(?:tcp|unix)\(/dy, looks: looksFrom("words") },
  // Oracle
  { pattern: /(?:sqlplus |:thin:)\w{1,64}\/([^\s"'`/]{1,128})@/dy, looks: looksFrom("words") },
];

export const urlPassword: ClueRule = {
  name: "url-password",
  clues: ["://", "@tcp(", "@unix(", "sqlplus ", ":thin:"],
  atClue(text, start) {
    if (!text.slice(start, start + MAX_LOGIN_CHARS).includes("@")) return [];
    for (const { pattern, looks } of FORMS) {
      pattern.lastIndex = start;
      const span = pattern.exec(text)?.indices?.[1];
      if (!span) continue;
      const secret = withoutEscapes(text.slice(...span));
      const look = lookOf(secret);
      const isPlaceholder = look === "words" && namesSecret(secret);
      return looks.includes(look) && !isPlaceholder ? [span] : [];
    }
    return [];
  },
};
