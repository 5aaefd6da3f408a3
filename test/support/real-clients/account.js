// The sandbox's user: an environment that points every client at the scripted model, and a home with no first-run dialogs.

export const USER_ID = 1500;
export const HOME = "/home/dev";
/** A small git repository that every client trusts. */
export const APP = `${HOME}/proj/app`;
export const MODEL_PORT = 8787;

const API_KEY = "dummy-key-for-the-scripted-model";
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;

export const ENVIRONMENT = {
  HOME,
  USER: "dev",
  SHELL: "/bin/bash",
  LANG: "C.UTF-8",
  TERM: "xterm-256color",
  PATH: "/mnt/clients/node_modules/.bin:/mnt/bin:/usr/bin:/bin",
  ANTHROPIC_BASE_URL: MODEL_URL,
  ANTHROPIC_API_KEY: API_KEY,
  SCRIPTED_API_KEY: API_KEY,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_TELEMETRY: "1",
  DISABLE_ERROR_REPORTING: "1",
  DISABLE_AUTOUPDATER: "1",
  GOOGLE_GEMINI_BASE_URL: `${MODEL_URL}/gemini`,
  GEMINI_API_KEY: API_KEY,
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/copilot`,
  COPILOT_PROVIDER_API_KEY: API_KEY,
  COPILOT_MODEL: "scripted",
  COPILOT_OFFLINE: "true",
};

/** A made-up login, which only ever reaches the scripted model. */
export const CLAUDE_SUBSCRIPTION = {
  claudeAiOauth: {
    accessToken: "dummy-access",
    refreshToken: "dummy-refresh",
    expiresAt: 4102444800000,
    scopes: ["user:inference", "user:profile"],
    subscriptionType: "pro",
  },
};

const GREET_SKILL = "---\nname: greet\ndescription: Says hello.\n---\nGreet the user warmly.\n";

export const HOME_FILES = {
  "proj/app/README.md": "hello\n",
  ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
  // Codex runs commands in a login shell, and /etc/profile resets PATH.
  ".profile": `export PATH=${ENVIRONMENT.PATH}\n`,
  ".tmux.conf": "set -g default-command 'bash --norc'\nset -g default-size 150x40\n",
  ".claude.json": JSON.stringify({
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
    projects: { [APP]: { hasTrustDialogAccepted: true } },
  }),
  ".claude/settings.json": JSON.stringify({
    permissions: { allow: ["Bash(sleep:*)", "Skill"], ask: ["Bash(touch:*)"] },
  }),
  ".claude/skills/greet/SKILL.md": GREET_SKILL,
  ".codex/skills/greet/SKILL.md": GREET_SKILL,
  ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
approval_policy = "on-request"
analytics.enabled = false
feedback.enabled = false
features.daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "${MODEL_URL}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects."${APP}"]
trust_level = "trusted"
`,
  ".gemini/trustedFolders.json": JSON.stringify({ [APP]: "TRUST_FOLDER" }),
  ".gemini/settings.json": JSON.stringify({
    // With no model named, Gemini first asks another one which to use.
    model: { name: "gemini-2.5-pro" },
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  }),
  ".config/opencode/opencode.json": JSON.stringify({
    autoupdate: false,
    share: "disabled",
    enabled_providers: ["scripted"],
    model: "scripted/scripted",
    permission: { bash: { "touch *": "ask" } },
    provider: {
      scripted: {
        npm: "@ai-sdk/openai-compatible",
        options: { apiKey: API_KEY, baseURL: `${MODEL_URL}/opencode` },
        models: { scripted: {} },
      },
    },
  }),
  ".copilot/config.json": JSON.stringify({ banner: "never", trustedFolders: [APP] }),
};
