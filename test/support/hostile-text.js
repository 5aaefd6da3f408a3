// Arbitrary text that is dense in whatever means something to Markdown, Obsidian or a terminal.
import fc from "fast-check";

const LINE_STARTS = [
  "",
  "",
  "",
  " ",
  "  ",
  "   ",
  "    ",
  "\t",
  "> ",
  ">",
  "- ",
  "-",
  "* ",
  "1. ",
  "2) ",
  "-\t",
  "-     ",
  "# ",
  "## ",
  "##### ",
];
const WHOLE_LINES = [
  "",
  "",
  "```",
  "```",
  "~~~",
  "````",
  "```dataviewjs",
  "```js",
  "---",
  "===",
  "$$",
  "-|-",
  "|-|",
  "a|b",
  "text",
  "<b>",
  "**User**",
  "__Codex__",
  "Session Transcript",
  "[a]: b",
  "[a]: /b 'c'",
  "[a]: <http://a.b/`|> (`|)",
  "[a]: obsidian://new",
  "#",
  "-",
];
const INLINE = [
  ...'`` ` ``` ~~~ \\ [ ] ( ) [[ ]] ![ ]( ]: [^1] ^[ ! # #tag #1 % %% $ $$ = $= < > <b> </b> <!-- <% & &#35; | * ** _ - : " @a.b>'.split(
    " ",
  ),
  ...[" ", " ", "a", "`", "\t", "\r", "\u00a0", "\u2028", "\x1b[1m", "\x00", "é", "🙂"],
  ...["http://a.b/", "<http://a.b>", "![a](http://a.b/c.png)", "[a](obsidian://new)", "**Claude**", "Executive Brief"],
  ...["[a]", "[a](b.md)", "[a](", "](/a)", "](#a)", "](<a b>)", "](http://a.b)", '](http://a.b "', '")', "'"],
  ...["<http://a.b/", "<mailto:", "<a@b.c>", "<data:a>", "](JavaScript:a)", "^", " ^19", " #", "1."],
];

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(""));

export const hostileLine = joined(INLINE, 9);

const line = fc.tuple(
  joined(LINE_STARTS, 3),
  fc.oneof(fc.constantFrom(...WHOLE_LINES), fc.constantFrom(...WHOLE_LINES), hostileLine),
);

export const hostileMessage = fc
  .array(line, { maxLength: 9 })
  .map((lines) => lines.map((parts) => parts.join("")).join("\n"));
