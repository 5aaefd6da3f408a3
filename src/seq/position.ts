// What a poll looks for and where it stopped. Both are stored, so they are bounded JSON with no transcript text.
import * as z from "zod";
import { AGENT_NAMES } from "../agents/registry.ts";
import type { Immutable } from "../base/json.ts";

export const targetSchema = z.object({
  /** As the user gave it: a path, part of an id, a title or a pane. */
  query: z.string(),
  /** Where a relative path starts. */
  cwd: z.string(),
  /** Once known, it holds even if the pane or the title passes to another session. */
  id: z.string().optional(),
  /** Where it was found. A timer may lack the variables that showed its folder to a command. */
  source: z.object({ agent: z.enum(AGENT_NAMES).transform(String), dir: z.string() }).optional(),
});

/** How far one transcript has been reported. */
const trailSchema = z.object({
  bookmark: z.record(z.string(), z.unknown()),
  /** The cursor's place. Watches of the first release have only the count. */
  reported: z.number(),
  key: z.string().optional(),
  timeMs: z.number().optional(),
  skippedLines: z.number(),
  turn: z.number(),
  replies: z.number(),
  lastReplyMs: z.number().optional(),
  lastCallId: z.string().optional(),
  lastToolEndMs: z.number().optional(),
  /** Calls with no result yet, oldest first. `fingerprint` is equal for calls that do the same thing. */
  openCalls: z.array(
    z.object({ id: z.string(), name: z.string(), fingerprint: z.string(), startedMs: z.number().optional() }),
  ),
});

export const positionSchema = z.object({
  sessionId: z.string(),
  /** Absent until there is a transcript. */
  trail: trailSchema.optional(),
  wasHeld: z.boolean(),
  /** Everywhere that the session and its included workers have worked. */
  directories: z.array(z.string()),
  workers: z.array(
    z.object({
      id: z.string(),
      /** The parent's transcript says that it has ended. */
      ended: z.boolean(),
      /** Ended, and read to its end. */
      settled: z.boolean().optional(),
      trail: trailSchema.optional(),
    }),
  ),
});

export type Target = Immutable<z.infer<typeof targetSchema>>;
export type Trail = Immutable<z.infer<typeof trailSchema>>;
export type Position = Immutable<z.infer<typeof positionSchema>>;
