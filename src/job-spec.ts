// What a config says about a job. Part of the public API, so it names no dependency's types.

/** Options that every job takes. Durations read `500ms`, `90s`, `1h30m` or `2d`. */
export interface CommonJobOptions {
  /** Five-field cron, a nickname such as `@daily`, or `false` for none. */
  schedule?: string | false;
  /** The schedule's zone, such as `America/New_York`. Default: this machine's. */
  timezone?: string;
  /** Events that run the job. */
  on?: ("shutdown" | "login")[];
  /** Names of other jobs. This one runs whenever one of them has ended `ok`, except at shutdown. */
  after?: string[];
  /** The bound on each attempt. Default: `10m`, and `30m` for a prompt. */
  timeout?: string;
  /** Further attempts after a failure. Default: 0. */
  retries?: number;
  /** The wait before each further attempt. */
  retryDelay?: string;
  /** Whether a slot missed by over two minutes still runs, once. Default: true. */
  catchUp?: boolean;
}

/** A job of a built-in type, as the config declares it. */
export type JobSpec<Type extends string, Options> = Options & { type: Type };
