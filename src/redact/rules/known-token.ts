// Tokens that a known prefix gives away, and JSON Web Tokens.
import type { ClueRule } from "../rule.ts";
import { matchEnd, wordList } from "../text.ts";

/** Prefixes, and what follows any of them. */
const FORMATS: [prefixes: string, body: RegExp][] = [
  ["sk-", /(?:ant|proj|svcacct|admin|or)-[\w-]{20,}/], // Anthropic, OpenAI, OpenRouter
  ["sk- xai- pplx-", /[A-Za-z0-9]{20}[\w-]*/], // OpenAI, DeepSeek, xAI, Perplexity
  ["gsk_ hf_ r8_ npm_ ntn_ secret_ whsec_ sbp_ lin_api_", /[A-Za-z0-9]{30,}/], // Groq, Hugging Face, npm, Notion, ...
  ["ghp_ gho_ ghu_ ghs_ ghr_", /[A-Za-z0-9]{20,}/], // GitHub
  ["github_pat_", /\w{22,}/],
  ["glpat- gldt- glrt- glptt- glcbt-", /[\w-]{20,}(?:\.\w{2}\.\w{9})?/], // GitLab
  ["AKIA ASIA ABIA ACCA", /[A-Z0-9]{16}(?![A-Za-z0-9])(?:[,:\t ][A-Za-z0-9+/]{40}(?![\w+/]))?/], // AWS id and secret
  ["AIza 1//0", /[\w-]{30,}/], // Google
  ["GOCSPX- ya29.", /[\w-]{20}[\w.-]*(?<!\.)/],
  ["xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", /\d[\w-]{15,}/], // Slack
  ["sk_live_ sk_test_ rk_live_ rk_test_", /[A-Za-z0-9]{16,}/], // Stripe
  ["SG.", /[\w-]{20,24}\.[\w-]{30,}/], // SendGrid
  ["pypi-Ag AGE-SECRET-KEY-1 ATATT3", /[\w=-]{40,}/], // PyPI, age, Atlassian
  ["dckr_pat_ hvs. hvb.", /[\w-]{24,}/], // Docker, Vault
  ["rubygems_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ dapi", /[a-fA-F0-9]{32,}/], // DigitalOcean, Shopify, ...
  ["tskey-", /[a-z]{3,8}-[\w-]{20,}/], // Tailscale
  ["glsa_ glc_ sntrys_ sntryu_ sb_secret_", /[\w+/=-]{30,}/], // Grafana, Sentry, Supabase
  ["npg_ AVNS_", /(?=[a-z]{0,11}[A-Z0-9])[A-Za-z0-9]{4}[\w-]{8,}/], // Neon and Aiven database passwords
  ["EAA", /(?<![+/]EAA)[A-Z][A-Za-z0-9]{80,}(?![A-Za-z0-9+/=])/], // Meta
  ["atlasv1.", /[\w-]{40,}/], // Terraform
  ["eyJhIjoi", /[\w+/=-]{60,}/], // Cloudflare Tunnel
  ["sk.eyJ", /[\w-]{20,}\.[\w-]{16,}/], // Mapbox
  ["pat-na1- pat-eu1-", /[a-f0-9-]{36}/], // HubSpot
  ["eyJ", /(?<![_-]eyJ)[\w-]{12,}\.[\w-]{2,}\.[\w-]*(?:\.[\w-]{16,}){0,2}/], // JWT
];
const TOKENS = FORMATS.flatMap(([prefixes, { source }]) => {
  // `[a-z]{20,}` becomes `[a-z]{20}[a-z]*`: V8 spends stack on each turn of a counted loop, and a long run overflows it.
  const body = new RegExp(source.replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*"), "y");
  return wordList(prefixes).map((prefix) => ({ prefix, body }));
});

/** A word starts here, or after an escape such as `\n` or `%3D`. */
const WORD_START = /(?<![A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2}))/y;
const MASKED = /[\w.-]{2,16}(?:x{12}|[_-]your)/iy;

export const knownToken: ClueRule = {
  name: "known-token",
  clues: TOKENS.map(({ prefix }) => prefix.toLowerCase()),
  atClue(text, start) {
    if (matchEnd(WORD_START, text, start) === undefined || matchEnd(MASKED, text, start)) return [];
    for (const { prefix, body } of TOKENS) {
      const end = text.startsWith(prefix, start) && matchEnd(body, text, start + prefix.length);
      if (end) return [[start, end]];
    }
    return [];
  },
};
