import { expect, test } from "vitest";
import { parseCallerBullets } from "../../src/summary/bullets.ts";

const parse = (text) => parseCallerBullets(text, (same) => same);
const JSON_BRIEF = '{ "bullets": ["Read https://example.com/a.", "Two."] }';

test.each([
  `// The brief\n${JSON_BRIEF}`,
  `/* The "brief"\r\n */ ${JSON_BRIEF} // done\r\n`,
  `# Brief\n${JSON_BRIEF}`,
  `\`\`\`jsonc\n${JSON_BRIEF.replace("{", "{ // it's short\n")}\n\`\`\``,
])("comments in a JSON brief are no bullets: %j", (text) => {
  expect(parse(text)).toEqual(parse(JSON_BRIEF));
});

test("broken JSON below a comment is refused, and a list keeps its slashes", () => {
  expect(() => parse('// The brief\n{ "bullets": ["One" }')).toThrow("looks like JSON");
  expect(parse("- Removed the // comments.\n- Two.")).toEqual(["Removed the // comments.", "Two."]);
});
