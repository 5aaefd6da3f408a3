// What a real Markdown parser makes of a note, with Obsidian's own syntax added to it.
import MarkdownIt from "markdown-it";

/** Each is tried wherever the parser reads text, so not in code, and not at a character that was escaped. */
const OBSIDIAN_SYNTAX = {
  wikilink: /\[\[/y,
  footnote: /\[\^|\^\[/y,
  "block id": /(?<=^|\s)\^[A-Za-z\d-]+[ \t]*(?:\n|$)/y,
  comment: /%%/y,
  tag: /(?<=^|[\s*_~(>])#\d*[\p{L}_/\p{Extended_Pictographic}-]/uy,
};

const OUTSIDE_LINK = /^(?:https?|ftps?|mailto|tel|ircs?|xmpp|file|vscode):/;

function createParser(options) {
  const parser = new MarkdownIt({ html: true, ...options });
  parser.validateLink = () => true;
  parser.inline.ruler.before("text", "obsidian", (state, silent) => {
    for (const [name, pattern] of Object.entries(OBSIDIAN_SYNTAX)) {
      pattern.lastIndex = state.pos;
      if (!silent && pattern.test(state.src)) state.env.found?.push(name);
    }
    return false;
  });
  return parser;
}

export const markdown = createParser();
const PARSERS = [markdown, createParser({ linkify: true })];

/** Names everything in the text that would act in Obsidian, instead of just being shown. */
export function activeContent(text) {
  const found = text.includes("<%") ? ["template"] : [];
  for (const parser of PARSERS) {
    const env = { found };
    for (const token of parser.parse(text, env).flatMap((block) => [block, ...(block.children ?? [])])) {
      if (/^(?:html_|image)/.test(token.type)) found.push(token.type);
      if (token.type === "code_inline" && /^\s*\$?=/.test(token.content)) found.push("inline query");
      if (token.type === "fence" && /^\s*(?:dataview(?:js)?|tasks|query)\b/i.test(token.info))
        found.push("query block");
      if (token.type === "link_open" && token.markup !== "linkify" && !OUTSIDE_LINK.test(token.attrGet("href")))
        found.push(/^[^/]+:/.test(token.attrGet("href")) ? "action link" : "vault link");
    }
    if (Object.keys(env.references ?? {}).length > 0) found.push("link definition");
  }
  return [...new Set(found)];
}

/** Each heading's level and rendered text. */
export function headings(text) {
  return markdown.parse(text, {}).flatMap(({ type, tag }, index, tokens) => {
    if (type !== "heading_open") return [];
    const html = markdown.renderer.renderInline(tokens[index + 1].children, markdown.options, {});
    return [{ level: Number(tag.slice(1)), html }];
  });
}

/** Where each link leads. */
export function hrefs(text) {
  const tokens = markdown.parse(text, {}).flatMap(({ children }) => children ?? []);
  return tokens.filter(({ type }) => type === "link_open").map((token) => token.attrGet("href"));
}

/** The speakers' names and the note's own headings, in order, wherever they render as such outside a list. */
export function outline(text) {
  let listDepth = 0;
  return markdown.parse(text, {}).flatMap((token, index, tokens) => {
    if (token.type.startsWith("list_item")) listDepth += token.nesting;
    if (token.type !== "inline") return [];
    const parent = tokens[index - 1].type;
    const lines = markdown.renderer.renderInline(token.children, markdown.options, {}).split("\n");
    if (parent === "heading_open") return /^(?:Session Transcript|Executive Brief)$/.exec(lines.join(" "))?.[0] ?? [];
    if (parent !== "paragraph_open" || listDepth > 0) return [];
    return lines.flatMap((line) => /^<strong>(User|Claude|Codex)<\/strong>$/.exec(line)?.[1] ?? []);
  });
}
