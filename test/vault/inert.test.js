import MarkdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { codeSpan, inertLine, inertMarkdown, literalText } from "../../src/vault/inert.ts";
import { activeContent, hrefs, markdown, outline } from "../support/rendered.js";

const ZWSP = "\u200b";
const lines = (...parts) => parts.join("\n");

describe("a message", () => {
  it.each([
    ["tags", "#todo #00B7DA **#bold**", "\\#todo \\#00B7DA **\\#bold**"],
    ["a wikilink and an embed", "[[Note]] ![[Secret]]", "\\[\\[Note]] !\\[\\[Secret]]"],
    ["a remote image", "![x](https://example.com/x.png)", "!\\[x](https://example.com/x.png)"],
    ["HTML", "in <module>\n\n# Next", "in \\<module>\n\n# Next"],
    ["HTML that touches a URL", "https://example.com/<img src=x>", "https://example.com/&#60;img src=x>"],
    ["a comment", "100%% sure", "100%\\% sure"],
    ["footnotes", "a[^1] b^[c]", "a\\[^1] b^\\[c]"],
    ["a link definition", "[docs]: https://example.com", "\\[docs]: https://example.com"],
    ["a link definition that passes for a heading", "[\n=\n]: b", "# [\n]: b"],
    ["a link that acts", "[x](obsidian://new?overwrite)", "[x]\\(obsidian://new?overwrite)"],
    ["a template, also in code", "`<% tp.x %>`", `\`<${ZWSP}% tp.x %>\``],
    ["inline queries", "`= this.file` `$= dv.x()`", `\`${ZWSP}= this.file\` \`${ZWSP}$= dv.x()\``],
    ["a block that a plugin runs", "```DataviewJS\ndv.x()\n```", "```text\ndv.x()\n```"],
    ["HTML that a table takes out of its code span", "a|b\n-|-\n`x|<b>`", "a|b\n-|-\n\\`x|\\<b>\\`"],
    ["HTML that a link takes out of its code span", "[a](x:`) <b> `", "[a]\\(x:`) <b> `"],
    [
      "block ids",
      "Bump to ^19\n\n^a-1\n\n# v ^2 #\n\na|b\n-|-\n^3 |c",
      "Bump to \\^19\n\n\\^a-1\n\n# v \\^2 #\n\na|b\n-|-\n\\^3 |c",
    ],
  ])("is rid of %s", (_, text, expected) => {
    expect(activeContent(text)).not.toEqual([]);
    expect(inertMarkdown(text)).toBe(expected);
    expect(activeContent(expected)).toEqual([]);
  });

  it.each(["**User**", "text\n**Codex**", "> __Claude__", "## Session Transcript", "Executive Brief\n---"])(
    "cannot forge %j",
    (text) => {
      expect(outline(text)).toHaveLength(1);
      expect(outline(inertMarkdown(text))).toEqual([]);
    },
  );

  it.each([
    ["an open fence", "```js\nlet a", "```js\nlet a\n```"],
    ["an open fence in a list", "1. Run:\n   ~~~\n   <a>", "1. Run:\n   ~~~\n   <a>\n   ~~~"],
    ["a fence that its quote leaves open", "> ```\n> <a>\n<b>", "> ```\n> <a>\n> ```\n\\<b>"],
    ["a fence that holds an indented marker", "```\n\t```\n<a>\n```", "````\n\t```\n<a>\n````"],
    ["an open formula", "echo $$ then", "echo \\$\\$ then"],
    ["a formula that a blank line parts", "$$\na\n\nb\n$$", "\\$\\$\na\n\nb\n\\$\\$"],
  ])("ends %s", (_, text, expected) => {
    expect(inertMarkdown(text)).toBe(expected);
  });

  it("fences indented code that would be unsafe as text", () => {
    const trace = "Error\n\n    at Object.<anonymous>\n\n      at #run\n\nWhy?";
    expect(inertMarkdown(trace)).toBe("Error\n\n```\nat Object.<anonymous>\n\n  at #run\n```\n\nWhy?");
    expect(markdown.render(inertMarkdown(trace))).toBe(markdown.render(trace));
  });

  it("disarms a block that starts like a script, and a diagram that fetches", () => {
    expect(inertMarkdown("```\n\n$= dv.x()\n$= 2\n```")).toBe(`\`\`\`\n\n${ZWSP}$= dv.x()\n$= 2\n\`\`\``);
    expect(inertMarkdown('```mermaid\nA["<img src=x>"]\n```')).toMatch(/^```text\n/);
  });

  it("loses control sequences, and what they hid is escaped", () => {
    expect(inertMarkdown("\x1b[31mred\x1b[0m\r\n[\x00[a]]\x07")).toBe("red\n\\[\\[a]]");
  });

  it.each([
    "# Title\n\nSome *emphasis*, **bold**, ~~struck~~ and snake_case_name.\nIt costs $5 or $10, 50% of it.",
    "Issue #123 in C# and F#; a < b > c, a <= b, x -> y, <3, AT&T &amp; &#x41; C:\\Users\\me",
    '[docs](https://example.com/a_(b)?c=1#part), [file](file:///a.ts "Title"), <https://example.com>, https://example.com/#top',
    "https://example.com/wiki/Go_(game)#Rules",
    "Use `Array<string>`, `#include`, `[[ -f x ]]`, `%%`, `$$`, `a = 1` and `` a`b ``.",
    "- [ ] open\n- [x] done\n  1. nested `<a>`\n- **Claude**\n\n> quoted `<b>`\nand lazily continued",
    "**Claude** is a model, and the Session Transcript is below.",
    "| Type | Note |\n|:--|--:|\n| `Map<K, V>` | `a \\| b` |",
    "Formula $x^2$ and $$y$$.\n\n$$\n\\frac{a}{b}\n$$",
    "A `code span that\nwraps` stays.\n\n    indented code\n\n## Heading `<a>`",
    lines("```html", "<b>#tag [[a]] %% $$</b>\t ", "", "**User**", "\ttab", "```"),
    lines("````md", "```dataview", "LIST", "```", "````"),
    lines("1. Step", "", "    ```sh", "    cat <<EOF", "    ```", "2. Next", "   > ```", "   > <a>", "   > ```"),
    lines("```mermaid", "graph TD", "  A[One<br>two] --> B", "```"),
    "See <https://example.com/a%20b?x=1,2>, <me@example.com> and [`a`](https://example.com/a),`b<c>`.",
    "Use ^19 or later, x^2\n\n`^19`",
    "Already \\<escaped> and \\#escaped.",
  ])("keeps ordinary Markdown as it is: %j", (text) => {
    expect(inertMarkdown(text)).toBe(text);
    // Most of these would pass untouched without being read. An earlier hazard has every line read.
    expect(inertMarkdown(`<a>\n\n${text}`)).toBe(`\\<a>\n\n${text}`);
  });
});

describe("a link", () => {
  const cwd = "/home/me/shop";

  it.each([
    ["[cart.ts](src/cart.ts)", "[cart.ts](file:///home/me/shop/src/cart.ts)", "cart.ts (src/cart.ts)"],
    ["[`a.md`](a.md)", "[`a.md`](file:///home/me/shop/a.md)", "`a.md`"],
    ["[it](../__init__.py#L3)", "[it](file:///home/me/__init__.py#L3)", "it (../\\_\\_init\\_\\_.py#L3)"],
    ["[a.py:7](a.py:7:2)", "[a.py:7](file:///home/me/shop/a.py#L7)", "a.py:7 (a.py:7:2)"],
    ["[1. Start](a.md)", "[1. Start](file:///home/me/shop/a.md)", "1\\. Start (a.md)"],
    ["见[文件](a.md)，`<b>`", "见[文件](file:///home/me/shop/a.md)，`<b>`", "见文件 (a.md)，`<b>`"],
    ["[a][1]\n\n[1]: a.md", "[a](file:///home/me/shop/a.md)\n\n\\[1]: a.md", "[a][1]\n\n\\[1]: a.md"],
  ])("with a relative path leads to the file, or is text without a directory: %j", (text, linked, plain) => {
    expect(inertMarkdown(text, { cwd })).toBe(linked);
    expect(inertMarkdown(text)).toBe(plain);
  });

  it.each([
    ["[app.py:12](/Users/dev/app.py:12)", "[app.py:12](file:///Users/dev/app.py#L12)"],
    ["[Plan](</My Work/Plan.md:3>)", "[Plan](file:///My%20Work/Plan.md#L3)"],
    ["[page](/app/(shop)/[id]/$a%.tsx)", "[page](file:///app/%28shop%29/%5Bid%5D/%24a%25.tsx)"],
    ["[a](//example.com) [b](www.example.com)", "[a](https://example.com) [b](https://www.example.com)"],
    ["[a]( HTTPS://example.com 'say \"`hi`\"' )", '[a](https://example.com "say &#34;&#96;hi&#96;&#34;")'],
    ["> [the\n> docs](\n> /a) and\n> more", "> [the docs](file:///a) and\n> more"],
    ["[[1]](https://example.com) [[2](/b)]", "[\\[1\\]](https://example.com) &#91;[2](file:///b)]"],
    ["[![CI](ci.svg)](https://example.com)", "[!\\[CI\\]\\(ci.svg)](https://example.com)"],
    ["<https://example.com/?a[]=`>", "[https\\://example.com/?a\\[\\]=\\`](https://example.com/?a%5B%5D=%60)"],
    ["a|b\n-|-\n[c](/c)|[d](/d)", "a|b\n-|-\n[c](file:///c)|[d](file:///d)"],
    ["## In [a](/a)", "## In [a](file:///a)"],
  ])("stays a link, outside the vault: %j", (text, expected) => {
    expect(inertMarkdown(text)).toBe(expected);
    expect(hrefs(expected)).toHaveLength(hrefs(text).length);
    expect(activeContent(expected)).toEqual([]);
  });

  it("follows its definition wherever that stands in the message, and the definition stays text", () => {
    const text = inertMarkdown('[a][Docs], [docs][] and [docs]\n\n[docs]: https://example.com "Docs"\n---');
    expect(hrefs(text)).toEqual(Array(3).fill("https://example.com"));
    expect(markdown.render(text)).toContain("<p>[docs]: https://example.com &quot;Docs&quot;</p>\n<hr>");
  });

  it.each([
    ...["javascript:alert(1)", "JavaScript:a", "obsidian://open", "data:text/html,a", "shortcuts://run"].flatMap(
      (url) => [`[a](${url})`, `[a](<${url}>)`, `<${url}>`, `[a]\n\n[a]: ${url}`],
    ),
    "Call handlers[name](event)",
    "[error] at start\n\n[error]: timeout",
    "![shot](shot.png)",
  ])("is shown as typed: %j", (text) => {
    const shown = markdown.utils.unescapeAll(markdown.render(inertMarkdown(text, { cwd })));
    expect(shown).toBe(`<p>${text.replace("\n\n", "</p>\n<p>")}</p>\n`);
  });

  it.each([
    ["- [Install](#install)", "- Install"],
    ["[settings](~/.config/a.json)", "settings (~/.config/a.json)"],
    ["**[User](#me)**", "\\*\\*User\\*\\*"],
    ["## [Executive Brief](#brief)", "## [Executive Brief]\\(\\#brief)"],
    ["`[a](b.md)`\n\n```\n[a](b.md)\n```", "`[a](b.md)`\n\n```\n[a](b.md)\n```"],
  ])("that leads to no file is text, and forges nothing: %j", (text, expected) => {
    expect(inertMarkdown(text, { cwd })).toBe(expected);
  });

  it("cannot make a message many times longer", () => {
    const text = `${"[a] ".repeat(20_000)}\n\n[a]: /${"b".repeat(3000)}`;
    expect(inertMarkdown(text).length).toBeLessThan(text.length * 4);
  });
});

describe("headings", () => {
  it.each([
    ["# a\n## b\n### c\n#### d\n## e", "#### a\n##### b\n###### c\n###### d\n##### e"],
    ["### a\n\n## b ##\n\n#### c", "##### a\n\n#### b ##\n\n###### c"],
    ["##### a\n###### b", "##### a\n###### b"],
    ["## a\n\n<b>\n\n# c\n\n> ### d", "##### a\n\n\\<b>\n\n#### c\n\n> ###### d"],
    ["a\n===\nb\nc #\n---\n\n---", "#### a\n##### b c \\#\n\n---"],
    ["1. # a\n   > b\n   > -\n\n  #", "1. #### a\n   > ##### b\n\n  ####"],
    ["ls | wc\n---", "#### ls | wc"],
  ])("are ranked below a level on request: %j", (text, expected) => {
    expect(inertMarkdown(text, { headingsBelow: 3 })).toBe(expected);
  });

  it.each(["```sh\n# a\nb\n---\n```", "- ~~~\n  # a\n\n  ~~~", "Run:\n\n    # a", "a # b\n####### c\n- d\n---"])(
    "are not found in code or text: %j",
    (text) => expect(inertMarkdown(text, { headingsBelow: 3 })).toBe(text),
  );
});

describe("single lines", () => {
  it("keep their inline Markdown and start no block", () => {
    expect(inertLine("Fixed **`a<b>`** for\n#42 and #bug")).toBe("Fixed **`a<b>`** for #42 and \\#bug");
    expect(inertLine("Changed [a.md](a.md) and [b](/b) to ^19")).toBe("Changed a.md and [b](file:///b) to \\^19");
    expect(["# a", "1. a", "> a", "---", "```a"].map(inertLine)).toEqual([
      "\\# a",
      "1\\. a",
      "\\> a",
      "\\---",
      "\\`\\`\\`a",
    ]);
  });

  it("are shown as typed, with no needless backslash", () => {
    for (const plain of ["npm test -- my_file.js | head -n 2 > out && ls ~/src", "C:\\Users\\me 2 * 3 #12 a=b"]) {
      expect(literalText(plain)).toBe(plain);
    }
    expect(literalText("rm *.md __init__.py `id` [a](b) $A")).toBe(
      "rm \\*.md \\_\\_init\\_\\_.py \\`id\\` \\[a\\](b) \\$A",
    );
  });

  it("show a URL as typed, and as a link if it needs no escape", () => {
    const shown = (text) => new MarkdownIt({ linkify: true }).renderInline(literalText(text));
    expect(shown("curl http://localhost:9200/_cat/indices")).toBe("curl http://localhost:9200/_cat/indices");
    expect(shown("curl https://example.com/a_b *")).toContain('href="https://example.com/a_b"');
  });

  it("become code whatever backticks they hold", () => {
    expect(["a b", "`a``", "=1", ""].map(codeSpan)).toEqual(["`a b`", "``` `a`` ```", `\`${ZWSP}=1\``, ""]);
  });
});

// At this size, quadratic work would outlast the test's timeout.
describe("half a megabyte of hostile text", () => {
  const growingTicks = Array.from({ length: 1000 }, (_, index) => "`".repeat(index + 1)).join("a");
  const pieces = [
    ..."` [ ]( ](( < <a # #1 $ % \\ - > _ | `a :// [a](b) [a]( [](<a [a] ^ ^a = <http:".split(" "),
    "[a](b '",
    "# ",
    "# a\n",
    "a\n=\n",
    "[a]: /b\n",
    "<a\n\n",
    "```\n\na",
    " ",
    "\t",
    "\n",
    "- ",
    "> ",
    "` ",
    "- a\n",
    "a|b\n-|\n",
    "<a\n",
    "```\n",
  ];

  it.each([
    ...pieces.map((piece) => [piece, piece.repeat(5e5 / piece.length)]),
    ["longer and longer runs", growingTicks],
  ])("of %j is escaped to its end", (_, text) => {
    for (const make of [(message) => inertMarkdown(message, { cwd: "/p", headingsBelow: 3 }), literalText]) {
      expect(make(`${text} <b> \`\n\n~~~\n~~~\n<i>`).slice(-20)).toMatch(/(?:\\<|&#60;)i>$|<i>\n```$/);
    }
  });
});
