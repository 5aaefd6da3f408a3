// An environment variable that is set to a long random value, whatever it is called: `MAILGUN=…`.
// A hash or an id can stand there too, but those are hexadecimal or have a name that says what they are.
import { lookOf } from "../evidence/look.ts";
import { announcesFact } from "../evidence/name.ts";
import { readValue, spanOf } from "../evidence/value.ts";
import type { Span, TextRule } from "../rule.ts";
import { lineBefore } from "../text.ts";
import { isIdentifier } from "./prefixed-token.ts";

const OPERATOR = /=(?<=[A-Z]{3}=)(?=["']?[\w+/-]{24})/g;
const VARIABLE = /(?:^|[\s"'`])([A-Z][A-Z\d_]+)$/;
const NO_SECRET = /PUB|SITE|CERT|DATA|IMAGE|MINT|WALLET|ACCOUNT|PROGRAM|SHEET|FOLDER|CLIENT$|_CA$|TOKEN|KEY/;
const MIXED = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/-]{24,100}={0,2}$/;

export const randomVariable: TextRule = {
  name: "random-variable",
  inText(text) {
    const spans: Span[] = [];
    OPERATOR.lastIndex = text.indexOf("=");
    if (OPERATOR.lastIndex < 0) return spans;
    for (let match = OPERATOR.exec(text); match; match = OPERATOR.exec(text)) {
      // Names with TOKEN or KEY in them are judged as assignments, which know a page token from a secret one.
      const name = VARIABLE.exec(lineBefore(text, match.index))?.[1];
      if (!name || NO_SECRET.test(name) || announcesFact(`${name}=`)) continue;
      const value = readValue(text, match.index + 1);
      if (MIXED.test(value.text) && lookOf(value.text) === "random" && !isIdentifier(value.text)) {
        spans.push(spanOf(text, value));
      }
    }
    return spans;
  },
};
