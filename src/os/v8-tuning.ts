// V8 is tuned for programs that live long. It optimises code and collects garbage for a future that ours never have.
// Each change is undone, since V8 accepts a code cache only under the flags that it was saved with, and one may be
// saved at exit. Only flags that steer a choice belong here. One that says how compiled code is stored, such as
// `--no-regexp-tier-up`, crashes Node when it changes in mid-run.
import { setFlagsFromString } from "node:v8";

/** Pairs of our flag and V8's own, in Node 20 to 26. */
type Tuning = readonly (readonly [ours: string, usual: string])[];

const without = (...features: string[]): Tuning => features.map((feature) => [`--no-${feature}`, `--${feature}`]);

/** For a burst of a tenth of a second. It saves a fifth of a search. */
export const SPRINT = without("opt", "incremental-marking");
/** The same for a burst that compiles many patterns to run each a few times. */
export const SPRINT_WITH_PATTERNS = [...SPRINT, ...without("regexp-optimization", "regexp-peephole-optimization")];
/** For a few seconds of varied work, which never repay the costliest passes. It saves a twelfth of a first save. */
export const SHORT_RUN: Tuning = [
  ...without("turbo-inline-array-builtins", "turbo-loop-peeling", "parallel-scavenge"),
  ["--max-inlined-bytecode-size-cumulative=150", "--max-inlined-bytecode-size-cumulative=920"],
];

/** Gives the way to undo it. */
export function tune(tuning: Tuning): () => void {
  setFlagsFromString(tuning.map(([ours]) => ours).join(" "));
  return () => setFlagsFromString(tuning.map(([, usual]) => usual).join(" "));
}
