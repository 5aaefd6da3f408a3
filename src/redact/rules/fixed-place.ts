// A password that is known by its place in a statement, a command or a line of a file.
import { type Look, looksFrom } from "../evidence/look.ts";
import { secretAt } from "../evidence/value.ts";
import type { ClueRule } from "../rule.ts";
import { matchEnd } from "../text.ts";

const PGPASS = /:\d{4}:(?:[A-Za-z_][\w-]{0,63}|\*):[A-Za-z_*][\w.@-]{0,63}:/y;
const PIPED =
  /\w+ (?:-n |["']?%s(?:\\n)?["']? )?(?=[^\s|]{1,200} ?\|[^\n|;&]{0,160}?(?:sudo -S|-stdin|--with-token| login| secrets? ))/y;

/** Each `leadIn` starts at its clue, and ends where the password starts. */
const PLACES: { clue: string; leadIn: RegExp; least: Look }[] = [
  // SQL
  { clue: "password '", leadIn: /(?<=(?:with|login|encrypted|(?:user|role) \S{1,64}) )password /iy, least: "words" },
  {
    clue: "identified ",
    leadIn: /(?<=(?:user|exists|to) \S{1,128}\s{1,16})identified (?:with \w{1,32} )?by (?!random |password )/iy,
    least: "words",
  },
  // .netrc and .pgpass
  { clue: "machine ", leadIn: /machine \S{1,255}\s{1,16}login \S{1,255}\s{1,16}password[ \t]{1,16}/y, least: "words" },
  ...[":543", ":6432", ":6543"].map((clue) => ({ clue, leadIn: PGPASS, least: "words" as const })),
  // Commands that take a user and then a password
  { clue: "htpasswd ", leadIn: /htpasswd -\w{0,4}b\w{0,4} (?:[^\s|;>]{1,128} ){1,2}(?![|;>&])/y, least: "words" },
  { clue: "rabbitmqctl ", leadIn: /rabbitmqctl (?:add_user|change_password) \S{1,64} /y, least: "words" },
  { clue: "net user ", leadIn: /net user \S{1,64} (?!\/)/y, least: "odd word" },
  // The only argument of a program's `login`
  { clue: "login ", leadIn: /(?<=(?:^|[\n`]|\$ )[a-z-]{2,20} )login (?=\w{32,128}(?:$|[\r\n`]))/y, least: "hex" },
  // The argument after a well-known user, as in `connect(url, "root", "…")`
  ...["root", "admin", "postgres"]
    .flatMap((user) => [`${user}", `, `${user}', `])
    .map((clue) => ({
      clue,
      leadIn: /(?<=["'])\w+["'], (?=["'][^\s"']{8,64}["'](?:\)|, ["'][\w-]{1,64}["']\)))/y,
      least: "cryptic" as const,
    })),
  // A well-known user and a password, as in `admin:…`
  ...["root:", "admin:"].map((clue) => ({
    clue,
    leadIn: /(?<![\w/])[a-z]+:(?![^\s@]{0,64}@[a-z])/y,
    least: "typed" as const,
  })),
  // A shell variable's default
  { clue: "password-", leadIn: /(?<=\$\{[A-Z_]{0,40})PASSWORD-/y, least: "numbered" },
  // Piped to a command that reads a password
  { clue: "echo ", leadIn: /echo ["']?[\w-]{1,32}:(?=\S{1,128} ?\| ?(?:sudo )?chpasswd)/y, least: "words" },
  { clue: "echo ", leadIn: PIPED, least: "odd word" },
  { clue: "printf ", leadIn: PIPED, least: "odd word" },
];

export const fixedPlace: ClueRule = {
  name: "fixed-place",
  clues: PLACES.map(({ clue }) => clue),
  atClue: (text, start) =>
    PLACES.filter(({ clue }) => text.slice(start, start + clue.length).toLowerCase() === clue).flatMap(
      ({ leadIn, least }) => secretAt(text, matchEnd(leadIn, text, start), looksFrom(least)),
    ),
};
