// Which agent takes a prompt, where, and in which session.
import type { HeadlessRequest } from "../../src/agents/agent.ts";
import { type AgentName, agentOf } from "../../src/agents/registry.ts";
import { agentDir } from "../../src/agents/sources.ts";
import { Failure } from "../../src/base/errors.ts";
import { inOwnCheckout } from "../../src/base/paths.ts";
import { Catalog, openCatalog } from "../../src/catalog/catalog.ts";
import { createExcluder, createSessionExcluder } from "../../src/catalog/exclude.ts";
import { findSession } from "../../src/catalog/find.ts";
import { findObstacle } from "../../src/catalog/resumable.ts";
import { chooseFolder } from "../../src/cli/sessions/start-client.ts";
import { configFolder } from "../../src/config/config.ts";
import type { WorkContext } from "../../src/context.ts";
import type { LiveSession } from "../../src/live/sessions.ts";
import { findHolders } from "../../src/live/status.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import type { Task } from "./queue/store.ts";

export interface Target extends Pick<HeadlessRequest, "cwd" | "dir" | "session"> {
  agent: AgentName;
  isExcluded: boolean;
  ref?: SessionRef;
  /** Set if the session is live. */
  holder?: LiveSession;
}

export async function findTarget(context: WorkContext, { options, ownSession, cutOff }: Task): Promise<Target> {
  const { settings } = context;
  const catalog = new Catalog({ ...openCatalog(context, true).options, hideTitles: true });
  const named = !cutOff && options.session !== "previous" ? options.session : undefined;
  const own = (cutOff || options.session) && catalog.byId(ownSession);
  const ref = named ? await findSession(catalog, named, configFolder(settings)) : own || undefined;
  if (!ref && (named || cutOff))
    throw new Failure(`No session matches "${named ?? ownSession}". See: agentcron sessions`);
  const isExcluded = createExcluder(settings.exclude);
  // A job whose last session has gone, or was another agent's, starts anew.
  if (!ref || (!named && ref.agent !== options.agent)) {
    const { agent, cwd = configFolder(settings) } = options as { agent: AgentName; cwd?: string };
    return { agent, cwd, dir: agentDir(agentOf({ agent }), process.env, settings.home), isExcluded: isExcluded([cwd]) };
  }

  const { facts } = catalog.describe(ref);
  const { label, headless } = agentOf(ref);
  const fault =
    (options.agent && options.agent !== ref.agent && `It is ${label}'s. Leave out \`agent\`.`) ||
    (typeof headless === "string" && `${label} cannot take a scheduled prompt: ${headless}.`) ||
    (facts.worker ? "It is a worker." : findObstacle(catalog, ref));
  if (fault) throw new Failure(`Session ${ref.id} cannot be continued. ${fault}`);
  const holder = (await findHolders(settings.sources, [ref])).get(ref.id);
  const cwd = options.cwd ?? (facts.cwd ? inOwnCheckout(facts.cwd) : configFolder(settings));
  return {
    agent: ref.agent as AgentName,
    cwd,
    dir: chooseFolder(ref, settings),
    session: { id: ref.id, isOwn: !named },
    isExcluded: isExcluded([cwd]) || createSessionExcluder(catalog, settings.exclude)(ref),
    ref,
    holder: holder?.abandoned && !facts.turnOpen ? undefined : holder,
  };
}

/** Such as "Claude, allowed to edit, in ~/shop, on a new branch". */
export function describePlan(target: Target, { allow, worktree }: Task["options"]): string {
  const who = `${agentOf(target).label}${target.ref ? `'s session ${target.ref.id}` : ""}`;
  if (target.holder) return `${who}, which is live and keeps its own permissions`;
  return `${who}, allowed to ${allow}, in ${target.cwd}${worktree ? ", on a new branch" : ""}`;
}
