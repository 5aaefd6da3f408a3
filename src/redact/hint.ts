// The quick look that lets most text through unread. A new rule must be reachable from here, which its test will show.

const TELLTALE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they can split any of the words
  /pass(?!e[sd])|pwd|secret|token|key|credential|auth|bearer|cookie|curl|mysql|redis-cli|(?:docker|podman) login|identified |:\/\/|[\x00-\x08\x0b-\x1f\x7f-\x9f]/i;
const TOKEN_RUN = 20;
const IS_TOKEN_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w-]/.test(String.fromCharCode(code))),
);

export function mayHoldSecret(text: string): boolean {
  return hasTokenRun(text) || TELLTALE.test(text);
}

/** The same as `/[\w-]{20}/`, five times as fast: reading backwards from where a run would end skips most of the text. */
function hasTokenRun(text: string): boolean {
  for (let end = TOKEN_RUN - 1; end < text.length; ) {
    let index = end;
    while (index > end - TOKEN_RUN && isTokenCharacter(text.charCodeAt(index))) index--;
    if (index === end - TOKEN_RUN) return true;
    end = index + TOKEN_RUN;
  }
  return false;
}

const isTokenCharacter = (code: number) => code < 128 && IS_TOKEN_CHARACTER[code] === 1;
