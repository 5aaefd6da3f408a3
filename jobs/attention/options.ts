import * as z from "zod";
import type { OptionFields } from "../../src/job.ts";

export type Thresholds = z.output<ReturnType<typeof attentionOptions>>;

export function attentionOptions({ duration }: OptionFields) {
  const error = 'Expected a duration such as "5m", or false for never.';
  return z.strictObject({
    waitingFor: duration.prefault("1m"),
    finishedAfter: z.union([z.literal(false), duration], { error }).prefault("5m"),
  });
}
