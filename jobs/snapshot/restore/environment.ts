import { isAgentVariable } from "../../../src/agents/sources.ts";

/** Ours, tmux's, and those with which a service manager or npm describes this one run. */
const OF_THIS_RUN =
  /^(?:AGENTCRON_\w+|TMUX|TMUX_PANE|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|MANAGERPID|SYSTEMD_EXEC_PID|MEMORY_PRESSURE_\w+|TRIGGER_\w+|XPC_SERVICE_NAME|INIT_CWD|npm_\w+)$/;
/** What agents set so that the commands they run ask nothing and page nothing. */
const UNATTENDED_VALUES = [
  "GIT_EDITOR=true",
  "GIT_PAGER=cat",
  "GH_PAGER=cat",
  "PAGER=cat",
  "NO_COLOR=1",
  "TERM=dumb",
  "COREPACK_ENABLE_AUTO_PIN=0",
  "NoDefaultCurrentDirectoryInExePath=1",
];

/** The variables to remove before starting a tmux server, which would hand them to every pane for as long as it runs. */
export function unwantedVariables(environment: NodeJS.ProcessEnv): Record<string, undefined> {
  const names = Object.keys(environment);
  const isUnderAgent = names.some(isAgentVariable);
  const isUnwanted = (name: string) =>
    OF_THIS_RUN.test(name) ||
    isAgentVariable(name) ||
    (isUnderAgent && UNATTENDED_VALUES.includes(`${name}=${environment[name]}`));
  return Object.fromEntries(names.filter(isUnwanted).map((name) => [name, undefined]));
}
