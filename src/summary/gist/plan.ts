import { type ProseLine, sentencesOf, withoutStop } from "../../base/prose.ts";

const LEAD_IN = /^(?=.{0,80}$).*\b(?:plan|following|this|below|spec)\b.*:$|^(?=.{0,400}$).*\bplan below\b/i;
const LABEL_BEFORE =
  /^(?:(?:implementation |revised )?plan(?: for | to |$)|(?:(?:implementation |revised )?plan|task|goal)(?::| [–—-] |$))\s*/i;
const LABEL_AFTER = /(?: ?[:–—-])? (?:implementation )?plan$|:$/i;
/** These say less than the text below them. */
const SECTION_NAME = /^(?:[a-z]*|bug report|feature request)$/i;

/** The heading of a plan or other document that the lines consist of, or only introduce. */
export function planHeading(lines: ProseLine[]): string | undefined {
  const [first, ...rest] = lines;
  const isIntroduced = first?.kind === "text" && LEAD_IN.test(first.text);
  const [heading, ...body] = isIntroduced ? rest : lines;
  if (heading?.kind !== "heading") return undefined;
  const name = heading.text.replace(LABEL_BEFORE, "").replace(LABEL_AFTER, "");
  if (!SECTION_NAME.test(name)) return name;
  const [opening] = sentencesOf(body.find(({ kind }) => kind !== "heading")?.text ?? "");
  return isIntroduced && opening ? withoutStop(opening) : undefined;
}
