import fs from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { realPath } from "../os/files.ts";

/** How a service starts agentcron, with no shell profile to help it. */
export interface Launch {
  node: string;
  executable: string;
  configFile?: string;
  env: Record<string, string>;
}

type Invocation = Pick<NodeJS.Process, "execPath" | "argv" | "env">;

/** A list of what is wanted, not of what is secret: service files are plain text, and end up in dotfile repositories. */
const RECORDED_VARIABLES = [
  ...["LANG", "LC_ALL", "LC_CTYPE", "TZ", "SHELL", "TMUX_TMPDIR"],
  ...["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"],
  ...Object.values(AGENTS).flatMap(({ homeVariable, storeVariable = [] }) => [homeVariable, storeVariable].flat()),
];
const NETWORK_VARIABLES = /^(?:(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/i;
const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/** fnm makes one such link for each shell, and it is gone after a reboot. */
const PER_SHELL_LINK = /^.*\/fnm_multishells\/[^/]+/;
/** Global packages stay behind with the old version when such an alias moves to a new one. */
const FNM_ALIAS = /^.*\/aliases\/[^/]+(?=\/(?:bin|lib)\/)/;
/** What `npm run` and `npx` put on PATH for the length of one command. */
const PER_COMMAND_FOLDER = /\/node_modules\/\.bin$|\/node-gyp-bin$/;

export function planLaunch({ execPath, argv, env }: Invocation, home: string, configFile?: string): Launch {
  const folders = (env.PATH ?? "")
    .split(":")
    .filter((folder) => path.isAbsolute(folder) && !PER_COMMAND_FOLDER.test(folder))
    .map(withoutPerShellLink);
  // A URL's user part and query can hold a secret.
  const routes = routeVariables(env).filter((name) => !/:\/\/.*\?|[^/]@/.test(env[name] ?? ""));
  const variables = [...RECORDED_VARIABLES, ...routes].flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  return {
    node: lastingNodePath(execPath, folders),
    executable: withoutPerShellLink(argv[1] ?? "").replace(FNM_ALIAS, realPath),
    configFile,
    env: { HOME: home, PATH: [...new Set([...folders, ...SYSTEM_PATH])].join(":"), ...Object.fromEntries(variables) },
  };
}

/** The names of the variables that decide how the agents reach their models. */
export function routeVariables(env: NodeJS.ProcessEnv, agents = Object.values(AGENTS)): string[] {
  const isRoute = (name: string) => agents.some(({ providerVariables }) => providerVariables?.test(name));
  return Object.keys(env).filter((name) => env[name] && (NETWORK_VARIABLES.test(name) || isRoute(name)));
}

function withoutPerShellLink(file: string): string {
  return file.replace(PER_SHELL_LINK, (link) =>
    fs.existsSync(link) && fs.lstatSync(link).isSymbolicLink()
      ? path.resolve(path.dirname(link), fs.readlinkSync(link))
      : link,
  );
}

/** `execPath` has its links resolved, so it often names a version. Prefers a link to it that an upgrade will move. */
function lastingNodePath(execPath: string, pathFolders: string[]): string {
  const candidates = [
    execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/"), // Homebrew
    execPath.replace(/\/node-versions\/[^/]+\/installation\//, "/aliases/default/"), // fnm
    execPath.replace(/\/installs\/node\/(\d+)\.[^/]+\//, "/installs/node/$1/"), // mise
    execPath.replace(/^\/snap\/node\/\d+\//, "/snap/node/current/"),
    ...pathFolders.map((folder) => path.join(folder, "node")),
  ].filter((candidate) => realPath(candidate) === execPath);
  if (pathFolders.includes(path.dirname(execPath)) && !namesVersion(execPath)) return execPath;
  return candidates.find((candidate) => candidate !== execPath && !namesVersion(candidate)) ?? execPath;
}

/** True of nvm's and asdf's paths, which have no lasting link. */
export function namesVersion(file: string): boolean {
  return /\d+\.\d+\.\d+/.test(file);
}
