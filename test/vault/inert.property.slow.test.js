import path from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { oneLine } from "../../src/base/text.ts";
import { codeSpan, inertLine, inertMarkdown, literalText } from "../../src/vault/inert.ts";
import { hostileLine, hostileMessage } from "../support/hostile-text.js";
import { activeContent, headings, hrefs, markdown, outline } from "../support/rendered.js";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 3), numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };
const FEWER_RUNS = { ...RUNS, numRuns: RUNS.numRuns / 3 };
const anyLine = fc.oneof(hostileLine, hostileMessage, fc.string({ unit: "binary" }), fc.string());
const anyMessage = fc.oneof({ weight: 9, arbitrary: hostileMessage }, anyLine);
const anyOptions = fc.record(
  {
    cwd: fc.oneof(
      fc.constant("/p"),
      hostileLine.map((name) => `/${name}`),
    ),
    headingsBelow: fc.constant(3),
  },
  { requiredKeys: [] },
);

const inCallout = (text) => `> [!note]- Rewound\n>\n${text.replace(/(?<=^|\n)/g, "> ")}`;
const shown = (html) => markdown.utils.unescapeAll(html.replaceAll("\\", "\\\\")).replaceAll("\u200b", "");

describe("any text", () => {
  it("stays inside its message and does nothing, in a note and in a callout", () => {
    const property = fc.property(anyMessage, anyMessage, anyOptions, (first, second, options) => {
      const note = `**User**\n\n${inertMarkdown(first, options)}\n\n${inertMarkdown(second, options)}\n\n---\n\n**Claude**\n\nDone.`;
      for (const text of [note, inCallout(note)]) {
        expect(activeContent(text), text).toEqual([]);
        expect(outline(text), text).toEqual(["User", "Claude"]);
        const tooHigh = headings(text).filter(({ level }) => level <= options.headingsBelow);
        expect(tooHigh, text).toEqual([]);
      }
    });
    fc.assert(property, RUNS);
  });

  it("loses none of its words", () => {
    const words = (text) => text.match(/tag|User|Claude|Brief|é|🙂/g);
    fc.assert(
      fc.property(hostileMessage, (text) => {
        fc.pre(!/```|~~~|<http|<mailto|\]\(#/.test(text) && !text.includes("\x1b"));
        for (const options of [{}, { cwd: "/p", headingsBelow: 3 }])
          expect(words(inertMarkdown(text, options))).toEqual(words(text));
      }),
      RUNS,
    );
  });

  it("keeps its headings, their order of rank and its code when they are lowered", () => {
    const code = (text) => markdown.render(text).match(/<pre>.*?<\/pre>/gs);
    const property = fc.property(hostileMessage, (text) => {
      const [plain, lowered] = [inertMarkdown(text), inertMarkdown(text, { headingsBelow: 3 })];
      expect(code(lowered), lowered).toEqual(code(plain));
      const [before, after] = [plain, lowered].map((version) => headings(version).map(({ level }) => level));
      expect(after, lowered).toHaveLength(before.length);
      for (const [index, level] of before.entries()) {
        const higher = after.filter((_, other) => before[other] < level);
        expect(after[index] === 6 || higher.every((other) => other < after[index]), lowered).toBe(true);
      }
    });
    fc.assert(property, FEWER_RUNS);
  });

  it("is shown as typed at the end of a heading", () => {
    const property = fc.property(anyLine, (words) => {
      const text = `### 15:16 ${literalText(words)}\nNext`;
      expect(activeContent(text), text).toEqual([]);
      const heading = `15:16 ${oneLine(words)}`.trimEnd().replaceAll("\u200b", "");
      expect(shown(markdown.render(text)), text).toBe(`<h3>${heading}</h3>\n<p>Next</p>\n`);
    });
    fc.assert(property, { ...FEWER_RUNS, examples: [["a #"], ["##"], ["a \\#"], ["^19"], ["a ^19 #"], ["a\\"]] });
  });

  it("leads to its file as the name in a link, from any directory", () => {
    const name = hostileLine.map(oneLine).filter((text) => /^[^#?%&:/]+$/.test(text) && !/^\.*$/.test(text));
    const property = fc.property(hostileLine.map(oneLine), name, (folder, file) => {
      const destination = `<./${file.replace(/[<>\\]/g, "\\$&")}>`;
      const cwd = `/p${folder}`;
      const text = inertMarkdown(`[a](${destination}), [b][1]\n\n[1]: ${destination}`, { cwd });
      const files = hrefs(text)
        .slice(0, 2)
        .map((href) => fileURLToPath(href));
      expect(files, text).toEqual([path.join(cwd, file), path.join(cwd, file)]);
    });
    fc.assert(property, FEWER_RUNS);
  });

  it("stays one bullet as a line", () => {
    const property = fc.property(anyLine, anyLine, (first, second) => {
      const bullets = [first, second].map((text) => `- ${inertLine(text)}`).join("\n");
      expect(activeContent(bullets), bullets).toEqual([]);
      const blocks = markdown.parse(bullets, {}).map(({ type }) => type);
      expect(
        blocks.filter((type) => !/^(?:inline|paragraph)/.test(type)),
        bullets,
      ).toHaveLength(6);
    });
    fc.assert(property, RUNS);
  });

  it("is shown as typed in tool lines and alone", () => {
    const property = fc.property(anyLine, anyLine, (name, detail) => {
      const toolLines = (show) => `[→ ${show(name)}: ${show(detail)}]\n[→ ${show(detail)}: ${show(name)}]`;
      for (const place of [toolLines, (show) => show(name) || "empty"]) {
        const text = place(literalText);
        expect(activeContent(text), text).toEqual([]);
        expect(shown(markdown.render(text)), text).toBe(`<p>${place(oneLine).replaceAll("\u200b", "")}</p>\n`);
      }
    });
    fc.assert(property, RUNS);
  });

  it("is one code span as code", () => {
    const property = fc.property(hostileLine, (text) => {
      fc.pre(oneLine(text) !== "");
      const span = codeSpan(text);
      expect(activeContent(span), span).toEqual([]);
      const [{ type, content }, ...rest] = markdown.parse(span, {})[1].children;
      expect([type, oneLine(content.replaceAll("\u200b", "")), rest]).toEqual(["code_inline", oneLine(text), []]);
    });
    fc.assert(property, RUNS);
  });
});
