import type { Job } from "./config.ts";
import type { Problems } from "./issues.ts";
import { suggest } from "./suggest.ts";

/** Refuses an `after` that names no job, or that leads back to its own. `names` includes the jobs that did not parse. */
export function checkAfter(jobs: Job[], names: string[], problems: Problems): void {
  const leadersOf = new Map(jobs.map(({ name, after = [] }) => [name, after]));
  const checked = new Set<string>();
  const walk = (name: string, trail: string[]) => {
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(" after ");
      problems.add(["jobs", name, "after"], `It would run for ever: ${cycle}. Remove one of these.`);
    }
    if (checked.has(name)) return;
    checked.add(name);
    for (const leader of leadersOf.get(name) ?? []) {
      if (names.includes(leader)) walk(leader, [...trail, name]);
      else problems.add(["jobs", name, "after"], `There is no job "${leader}". ${suggest(leader, names)}`);
    }
  };
  for (const { name } of jobs) walk(name, []);
}
