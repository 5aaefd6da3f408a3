// Secrets that show what they are: by a provider's prefix, or by where they stand in a URL, header or command.

export type Span = [start: number, end: number];

/** Each holds 20 word characters or hyphens in a row, which `mayHoldSecret` relies on. */
const PROVIDER_TOKENS = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}/, // Anthropic, OpenAI, OpenRouter
  /(?:sk|xai|pplx)-[A-Za-z0-9]{20}[\w-]*/, // OpenAI, DeepSeek, xAI, Perplexity
  /(?:gsk|hf|r8|npm|ntn|secret|whsec|sbp|lin_api)_[A-Za-z0-9]{30,}/, // Groq, Hugging Face, Replicate, npm, Notion, ...
  /gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}/,
  /gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.\w{2}\.\w{9})?/, // GitLab
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])/, // AWS
  /AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20}[\w.-]*(?<!\.)|1\/\/0[\w-]{40,}/, // Google
  /(?:xox[abeprs]|xapp)-\d[\w-]{15,}/, // Slack
  /[sr]k_(?:live|test)_[A-Za-z0-9]{16,}/, // Stripe
  /SG\.[\w-]{20,24}\.[\w-]{30,}/, // SendGrid
  /pypi-Ag[\w-]{40,}|rubygems_[a-f0-9]{48}|dckr_pat_[\w-]{20,}/,
  /do[opr]_v1_[a-f0-9]{64}|shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}|dapi[a-f0-9]{32}/, // DigitalOcean, Shopify, Databricks
  /hv[sb]\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}|tskey-[a-z]{3,8}-[\w-]{20,}/, // Vault, age, Tailscale
  /(?:glsa|glc|sntry[su]|sb_secret)_[\w+/=-]{30,}|ATATT3[\w=-]{40,}/, // Grafana, Sentry, Supabase, Atlassian
  /(?:bot)?\d{8,10}:AA[\w-]{33}/, // Telegram
];

/** A word starts here, or after an escape such as `\n` or `%3D`. */
const WORD_START = /(?<![A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2}))/.source;

/** The secret is the first group, which ends the match, or else the whole match. */
const SHAPES = [
  new RegExp(`${WORD_START}(?:${PROVIDER_TOKENS.map(({ source }) => source).join("|")})`, "g"),
  /(?<![\w-](?<!\\[nrt]|%[0-9A-F]{2}))eyJ[\w-]{12,}\.[\w-]{2,}\.[\w-]*(?:\.[\w-]{16,}){0,2}/g, // JWT
  /:\/\/(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20,})/g,
  // A URL's password runs to the last @ before the host, since people do not encode theirs.
  /:\/\/[^\s:/?#"'`[\]]{0,256}:(?!(?!%[2-7][\dA-F])[$<{%*][\w{*]|\[redacted\]|\d{1,5}[/?#])([^\s"'`][^\s/"'`]{0,255})(?=@[\w[$])/gi,
  /(?<!https?):\/\/[\w.-]{0,64}:(?!\d{1,5}\/)([A-Za-z0-9+/]{8,128}={0,2})(?<!\/)(?=@[\w[$])/g, // base64, with its slashes
  /https?:\/\/([A-Za-z0-9]{40,})(?=(?::x-oauth-basic)?@)/g,
  /machine\s{1,16}\S{1,255}\s{1,16}login\s{1,16}\S{1,255}\s{1,16}password[ \t]{1,16}(?![$<[{])([^\s"'`]+)/g, // .netrc
  /authorization(?:\\?["']\]?[ \t]{0,8}[:=,]|\]?[ \t]{0,8}[:=])[ \t]{0,8}\\?["'`]?(?:bearer|basic|token|bot|apikey)[ \t]{1,8}(?!YOUR|TOKEN\b)([\w.~+/-]{6,}=*)/gi,
  /bearer[ \t]{1,8}(?=[\w.~+/-]{0,64}\d)([\w.~+/-]{16,}(?<!\.)=*)/gi,
  /cookie\\?["']?:[ \t]{0,8}\\?["']?((?:[\w.-]{1,64}=[^\s;"'`]{0,64}; ?){0,16}?[\w.-]{1,64}=[\w%.+/=-]{8}[^\n"'`\\]*)/gi,
  passwordFlag(/curl\b/, /(?:-u ?|--user[ =])["']?[\w.@-]{1,64}:/, /[^\n]/), // Its URLs and data often hold & ; and |
  passwordFlag(/(?<!lib\/)mysql\w{0,8}\b/, /-p(?!\d+:\d)/),
  passwordFlag(/(?:docker|podman) login\b/, /-p ?/),
  passwordFlag(/redis-cli\b/, /-a /),
  /sshpass -p ?["']?(?![$<[{])([^\s"'`]+)/g,
  /(?:(?:with|login|encrypted) password|identified(?<=(?:user|exists|to) \S{1,128}\s{1,16}identified) (?:with \w{1,32} )?by) '(?![$<[{%]|\.\.\.)([^\n']{1,256})(?=')/gi, // SQL
].map(withoutCounters);

const KEY_BEGIN = /-----BEGIN [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_END = /-----END [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_MATERIAL = /[A-Za-z0-9+/]{32}|^\s*[A-Za-z0-9+/=]{4}[\sA-Za-z0-9+/=]*$/;
const MAX_KEY_CHARS = 32_768;
/** One line of a key, after whatever a quote, string literal or numbered listing puts between two lines. */
const KEY_LINE =
  /(?:\\{1,2}[nr]|[\s"'>+,]|\d{1,6}[→\t]){0,64}?(?:[A-Za-z0-9+/]{16}[A-Za-z0-9+/]*=*|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,128})/y;
const KEY_LAST_LINE = /(?:\n|\\n)[A-Za-z0-9+/]{1,15}=*(?=$|[\n"'\\…])/y;

export function* findShapedSecrets(text: string): Iterable<Span> {
  yield* findPrivateKeys(text);
  for (const shape of SHAPES) {
    shape.lastIndex = 0;
    for (let match = shape.exec(text); match; match = shape.exec(text)) {
      yield [shape.lastIndex - (match[1] ?? match[0]).length, shape.lastIndex];
    }
  }
}

/** The value of a program's flag: also on a line that a backslash continues. `inCommand` keeps out the next command's. */
function passwordFlag(program: RegExp, flag: RegExp, inCommand = /[^\n|;&]/): RegExp {
  const between = `(?:${inCommand.source}|(?<=\\\\\\r?)\\n){0,400}?`;
  const value = /["']?(?![$<[{])([^\s"'`]+)/;
  return new RegExp(`${program.source}${between}\\s${flag.source}${value.source}`, "g");
}

/** A marker with no key after it, as in code that looks for one, is not a secret. */
function* findPrivateKeys(text: string): Iterable<Span> {
  if (!text.includes("PRIVATE KEY")) return;
  for (const { 0: marker, index } of text.matchAll(KEY_BEGIN)) {
    const body = index + marker.length;
    const end = endOfWholeKey(text, body) ?? endOfCutKey(text, body);
    if (end > body) yield [index, end];
  }
}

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

/** Rewrites `[a-z]{20,}` as `[a-z]{20}[a-z]*`: V8 spends stack on each turn of a counted loop, and a long run overflows it. */
function withoutCounters({ source, flags }: RegExp): RegExp {
  return new RegExp(source.replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*"), flags);
}

/** Where a sticky pattern's match at `index` ends. */
export function matchEnd(pattern: RegExp, text: string, index: number): number | undefined {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}
