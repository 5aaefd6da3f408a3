// V8 is tuned for programs that live long. Its threads optimise and collect garbage for a future that ours never have.
// Each change is undone, since V8 accepts a code cache only under the flags that it was saved with, and one may be
// saved at exit.
import { setFlagsFromString } from "node:v8";

/** V8's own, in Node 20 to 26. */
const USUAL_INLINING_BYTES = 920;
const LIGHT_INLINING_BYTES = 150;

/** For the last, short burst of a process. The optimiser and early collection would cost a fifth of a search. */
export function sprintToExit(): void {
  setFlagsFromString("--no-opt --no-incremental-marking");
  process.prependOnceListener("exit", () => setFlagsFromString("--opt --incremental-marking"));
}

/** Runs a few seconds of varied work without the optimiser's costliest passes, which add a twelfth to a first save. */
export async function optimiseLightly<Result>(work: () => Promise<Result>): Promise<Result> {
  setFlagsFromString("--no-turbo-inline-array-builtins --no-turbo-loop-peeling --no-parallel-scavenge");
  setFlagsFromString(`--max-inlined-bytecode-size-cumulative=${LIGHT_INLINING_BYTES}`);
  try {
    return await work();
  } finally {
    setFlagsFromString("--turbo-inline-array-builtins --turbo-loop-peeling --parallel-scavenge");
    setFlagsFromString(`--max-inlined-bytecode-size-cumulative=${USUAL_INLINING_BYTES}`);
  }
}
