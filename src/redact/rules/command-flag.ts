// A password after a one-letter flag: `mysql -p…`, `curl -u me:…`. Long flags such as `--password` are assignments.
import { type Look, looksFrom } from "../evidence/look.ts";
import { secretAt } from "../evidence/value.ts";
import type { ClueRule, Span } from "../rule.ts";
import { matchEnd, wordList } from "../text.ts";

const MAX_COMMAND_CHARS = 400;
const CONTINUATION = /\\\r?\n|\\\\\\n/g;
/** A quoted argument can hold the signs that end a command. */
const QUOTED_ARGUMENT = / \\?"[^"]*"(?!\w)| '[^']*'(?!\w)/g;

/** After a flag that takes nothing but a password, any word is one. */
const ANY_WORD = looksFrom("words");

/** Each `flag` ends where the password starts. It counts only if the command has one of `programs` among its words. */
const FLAGS: { programs: string; flag: RegExp; looks: readonly Look[] }[] = [
  { programs: "curl smbclient lftp http", flag: /(?:-[uUa] ?|--user[ =])["']?[\w.@\\-]{1,64}[:%,]/y, looks: ANY_WORD },
  {
    programs: "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z rar",
    flag: /-p(?! |\d+:\d|(?:rint[0f]?|ath|erm|rune)\b)/y,
    looks: ANY_WORD,
  },
  { programs: "login mongo mongosh mongodump mongorestore mongoexport security", flag: /-p /y, looks: ANY_WORD },
  { programs: "sshpass", flag: /(?<=sshpass )-p ?/y, looks: ANY_WORD },
  { programs: "sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", flag: /-P ?/y, looks: ANY_WORD },
  { programs: "redis-cli valkey-cli", flag: /-a /y, looks: ANY_WORD },
  { programs: "ldapsearch ldapadd ldapmodify ldapwhoami add-generic-password", flag: /-w ?/y, looks: ANY_WORD },
  { programs: "openssl ssh-keygen nuget", flag: /-[kKNP] /y, looks: looksFrom("odd word") },
  // Any other program, if it has been given a user.
  { programs: "-u -U --user --username", flag: /-[pPw] /y, looks: ["numbered", ...looksFrom("cryptic")] },
];

export const commandFlag: ClueRule = {
  name: "command-flag",
  clues: [" -a", " -k ", " -n ", " -p", " -u", " -w", " --user", "\t-p", "\t-u"],
  atClue(text, space) {
    const spans: Span[] = [];
    let words: Set<string> | undefined;
    for (const { programs, flag, looks } of FLAGS) {
      const start = matchEnd(flag, text, space + 1);
      if (!start || /[\s-]/.test(text.charAt(start))) continue;
      words ??= wordsOfCommand(text, space);
      if (wordList(programs).some((program) => words?.has(program))) spans.push(...secretAt(text, start, looks));
    }
    return spans;
  },
};

/** The words of the command up to `end`, also on lines that a backslash continues. A program loses its folder. */
function wordsOfCommand(text: string, end: number): Set<string> {
  const lines = text.slice(Math.max(0, end - MAX_COMMAND_CHARS), end).replace(CONTINUATION, " ");
  const line = lines.slice(lines.lastIndexOf("\n") + 1).replace(QUOTED_ARGUMENT, " ");
  const command = line.slice(Math.max(line.lastIndexOf("|"), line.lastIndexOf(";"), line.lastIndexOf("&&")) + 1);
  return new Set(command.split(/[\s"'`(“‘]|\\n|(?:bin|\.)\//));
}
