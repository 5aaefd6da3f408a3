import { loadConfig } from "../../config/load.ts";
import { locateConfig } from "../../config/locate.ts";
import { recallConfig } from "../../config/remembered.ts";
import { workingDirectory } from "../../os/files.ts";
import type { RunnerHost } from "../host.ts";

/** The jobs that `run` would know. Pressing Tab never runs a script that merely lies in the working directory. */
export async function findJobNames(host: RunnerHost, flag: string | undefined): Promise<string[]> {
  const options = host.loadOptions({ dryRun: true });
  const file = locateConfig({ ...options, flag, searchFrom: workingDirectory() });
  const mayLoad = /\.(?:json|ya?ml)$/.test(file ?? "") || file === locateConfig({ ...options, flag });
  const config = mayLoad ? await loadConfig(file, options) : recallConfig(file)?.config;
  return config?.jobs.map(({ name }) => name) ?? [];
}
