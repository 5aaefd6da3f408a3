// The built-in rules. Each has a file in rules/, and beside it the examples that it must redact and must leave alone.
// The examples are made up and model-labelled, one to a line. In them, ⟦…⟧ marks a secret, ⏎ is a line end, and
// `{random 32}` (or hex, base64, upper) stands for a value that the test draws.
import type { Rule } from "./rule.ts";
import { assignment } from "./rules/assignment.ts";
import { botToken } from "./rules/bot-token.ts";
import { commandFlag } from "./rules/command-flag.ts";
import { fixedPlace } from "./rules/fixed-place.ts";
import { header } from "./rules/header.ts";
import { keyInUrl } from "./rules/key-in-url.ts";
import { knownToken } from "./rules/known-token.ts";
import { nearby } from "./rules/nearby.ts";
import { prefixedToken } from "./rules/prefixed-token.ts";
import { privateKey } from "./rules/private-key.ts";
import { randomValue } from "./rules/random-value.ts";
import { recoveryPhrase } from "./rules/recovery-phrase.ts";
import { tableColumn } from "./rules/table-column.ts";
import { urlPassword } from "./rules/url-password.ts";

export const RULES: readonly Rule[] = [
  knownToken,
  prefixedToken,
  botToken,
  privateKey,
  recoveryPhrase,
  assignment,
  randomValue,
  nearby,
  tableColumn,
  header,
  urlPassword,
  keyInUrl,
  commandFlag,
  fixedPlace,
];
