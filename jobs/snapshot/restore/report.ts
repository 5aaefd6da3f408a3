import { plural } from "../../../src/base/text.ts";
import { isAgentRow } from "../document.ts";
import type { Step } from "./step.ts";

/** Only counts and slots, and no title or command, so that it is fit for a log or a notification. */
export function summarise(steps: Step[], dryRun: boolean): string {
  const started = steps.filter(({ action, status }) => action === "start" && status !== "failed");
  const agents = started.filter(({ row }) => isAgentRow(row)).length;
  const commands = started.length > agents ? ` and ${plural(started.length - agents, "command")}` : "";
  const name = (some: Step[], words: string) =>
    some.length > 0
      ? `; ${some.length > 1 ? "slots" : "slot"} ${some.map(({ row }) => row.slot).join(", ")} ${words}`
      : "";
  const stuck = name(
    steps.filter(({ status }) => status === "dialog"),
    "waiting at a dialog",
  );
  const told = started.filter(({ continuation }) => continuation === "told");
  const cutOff = (activity: string) =>
    started.filter(
      (step) => step.row.was === activity && step.status !== "dialog" && !step.outlivedPane && !told.includes(step),
    );
  const activities = [
    name(told, dryRun ? "to be told to go on" : "told to go on"),
    name(cutOff("working"), "cut off while working"),
    name(cutOff("waiting"), "cut off while waiting for you"),
  ].join("");
  const missed = name(
    steps.filter(({ unfinished }) => unfinished),
    dryRun ? "cannot be restored" : "not restored",
  );
  return `${dryRun ? "Would start" : "Started"} ${plural(agents, "agent")}${commands}${activities}${stuck}${missed}`;
}
