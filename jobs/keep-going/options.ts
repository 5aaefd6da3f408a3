import * as z from "zod";

export type Nudging = z.output<typeof keepGoingOptions>;

export const keepGoingOptions = z.strictObject({
  text: z.string().trim().min(1, 'Expected a prompt, such as "Go on."').default("Go on."),
  maxTimes: z.int().min(1).default(3),
});
