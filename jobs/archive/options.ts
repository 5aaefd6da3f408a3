import * as z from "zod";
import { parseSize } from "../../src/base/size.ts";
import { refuse } from "../../src/config/fields.ts";
import { show } from "../../src/config/issues.ts";
import type { OptionFields } from "../../src/job.ts";

/** `maxSize` is in bytes. */
export type Options = z.output<ReturnType<typeof archiveOptions>>;

const notSize = (input: unknown) => `${show(input)} is not a size above zero. Write it like "500MB" or "5GB".`;

export function archiveOptions(fields: OptionFields) {
  return z.strictObject({
    dir: fields.path.optional(),
    maxSize: z
      .string({ error: ({ input }) => notSize(input) })
      .transform((text, context) => parseSize(text) || refuse(context, notSize(text)))
      .prefault("5GB"),
  });
}
