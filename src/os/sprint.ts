import { setFlagsFromString } from "node:v8";

/**
 * Runs the last, short burst of a process without V8's optimiser and its early collection of garbage. Both work on other
 * threads for a future that never comes, and cost a fifth of a search.
 */
export function sprint<Result>(work: () => Result): Result {
  setFlagsFromString("--no-opt --no-incremental-marking");
  try {
    return work();
  } finally {
    // V8 accepts a code cache only under the flags that it was saved with, and one may be saved at exit.
    setFlagsFromString("--opt --incremental-marking");
  }
}
