// A key that is part of an address: a webhook, an API whose path is the key, or a signed link.
// Random text elsewhere in a URL is usually the id of a page, and stays.
import { matchAny } from "../../base/patterns.ts";
import { lookOf, UUID } from "../evidence/look.ts";
import type { ClueRule, Span } from "../rule.ts";
import { matchEnd, REACH, wordList } from "../text.ts";

/** Everything after these is secret, ids included. */
const CHAT_WEBHOOK =
  /:\/\/(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\//y;
const WEBHOOK_PATH = /[\w/-]{20}[\w/-]*/y;

const PARAMETERS = wordList("key appid code sig signature x-amz-signature x-goog-signature").flatMap((name) => [
  `?${name}=`,
  `&${name}=`,
]);
const PARAMETER = /[?&][\w-]+=/y;
const PATH_TO_KEY = matchAny(
  [
    /:\/\/[\w.-]{1,99}\/v\d\//, // straight after the version, where an API would name a kind of object
    /:\/\/(?=[\w./-]{0,99}hook)[\w.:-]{1,99}\/(?:[\w-]{1,19}\/){1,5}/, // another service's webhook
    /:\/\/(?=[\w.-]{0,99}(?:rpc|node\.|mainnet))[\w.-]{1,99}\/(?:(?!tx|block|address)[a-z_]{2,12}\/)?(?!0x)/, // a blockchain gateway
    /:\/\/[\w.:-]{1,99}\/(?:[\w-]{1,19}\/){0,5}?(?:api_?)?key\//, // after a folder that says so
  ],
  "y",
);
const KEY = /[\w%=+-]{16}[\w%=+-]*/y;

export const keyInUrl: ClueRule = {
  name: "key-in-url",
  clues: ["://", ...PARAMETERS],
  atClue(text, start) {
    if (text[start] !== ":") return keyAt(text, matchEnd(PARAMETER, text, start));
    const webhook = matchEnd(CHAT_WEBHOOK, text, start);
    if (!webhook) return keyAt(text, matchEnd(PATH_TO_KEY, text, start));
    const end = matchEnd(WEBHOOK_PATH, text, webhook);
    return end && lookOf(text.slice(webhook, Math.min(end, webhook + REACH))) !== "harmless" ? [[webhook, end]] : [];
  },
};

function keyAt(text: string, start: number | undefined): Span[] {
  const end = start && matchEnd(KEY, text, start);
  if (!start || !end) return [];
  const key = text.slice(start, Math.min(end, start + REACH));
  return !UUID.test(key) && ["hex", "random"].includes(lookOf(key)) ? [[start, end]] : [];
}
