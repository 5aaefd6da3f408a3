import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { oneLine } from "../../src/base/text.ts";
import { codeSpan, inertLine, inertMarkdown, literalText } from "../../src/vault/inert.ts";
import { hostileLine, hostileMessage } from "../support/hostile-text.js";
import { activeContent, markdown, outline } from "../support/rendered.js";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 3), numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };
const anyLine = fc.oneof(hostileLine, hostileMessage, fc.string({ unit: "binary" }), fc.string());
const anyMessage = fc.oneof({ weight: 9, arbitrary: hostileMessage }, anyLine);

const inCallout = (text) => `> [!note]- Rewound\n>\n${text.replace(/(?<=^|\n)/g, "> ")}`;
const shown = (html) => markdown.utils.unescapeAll(html.replaceAll("\\", "\\\\")).replaceAll("\u200b", "");

describe("any text", () => {
  it("stays inside its message and does nothing, in a note and in a callout", () => {
    const property = fc.property(anyMessage, anyMessage, (first, second) => {
      const note = `**User**\n\n${inertMarkdown(first)}\n\n${inertMarkdown(second)}\n\n---\n\n**Claude**\n\nDone.`;
      for (const text of [note, inCallout(note)]) {
        expect(activeContent(text), text).toEqual([]);
        expect(outline(text), text).toEqual(["User", "Claude"]);
      }
    });
    fc.assert(property, RUNS);
  });

  it("loses none of its words", () => {
    const words = (text) => text.match(/tag|User|Claude|Brief|é|🙂/g);
    fc.assert(
      fc.property(hostileMessage, (text) => {
        fc.pre(!/```|~~~/.test(text) && !text.includes("\x1b"));
        expect(words(inertMarkdown(text))).toEqual(words(text));
      }),
      RUNS,
    );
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
