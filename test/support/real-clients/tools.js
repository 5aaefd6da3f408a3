// Spells the script's tools the way each client expects them.
import { APP } from "./account.js";

const CHOICES = ["This", "That"].map((label) => ({ label, description: `${label} one` }));

const bash = (command) => ({ name: "Bash", input: { command } });

/** Current Codex models reach their tools only through JavaScript given to `exec`. */
const throughExec = (tool, input) => ({ name: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}));` });
const execCommand = (cmd, more) => throughExec("exec_command", { cmd, yield_time_ms: 30_000, ...more });

const geminiShell = (command) => ({ name: "run_shell_command", input: { command } });
const describedBash = (command) => ({ name: "bash", input: { command, description: "A command" } });

export const TOOLS = {
  claude: {
    shell: bash,
    guarded: bash,
    write: (file) => ({ name: "Write", input: { file_path: `${APP}/claude-${file}`, content: "notes\n" } }),
    read: (file) => ({ name: "Read", input: { file_path: `${APP}/${file}` } }),
    skill: (skill) => ({ name: "Skill", input: { skill } }),
    spawn: (prompt) => ({
      name: "Agent",
      input: { description: "Do a task", prompt, subagent_type: "general-purpose" },
    }),
    ask: (question) => ({
      name: "AskUserQuestion",
      input: { questions: [{ question, header: "Choice", multiSelect: false, options: CHOICES }] },
    }),
    answer: (input) => ({ name: "StructuredOutput", input }),
  },
  codex: {
    shell: (command) => execCommand(command),
    guarded: (command) => execCommand(command, { sandbox_permissions: "require_escalated", justification: "May I?" }),
    write: (file) =>
      throughExec("apply_patch", `*** Begin Patch\n*** Add File: codex-${file}\n+notes\n*** End Patch\n`),
    spawn: (message) => ({ namespace: "collaboration", name: "spawn_agent", input: { task_name: "helper", message } }),
    ask: (title) => ({
      name: "request_user_input_async",
      input: { questions: [{ title, options: CHOICES.map(({ label }) => label) }] },
    }),
    wait: () => ({ namespace: "collaboration", name: "wait_agent", input: { timeout_ms: 10_000 } }),
  },
  gemini: {
    shell: geminiShell,
    guarded: geminiShell,
    write: (file) => ({ name: "write_file", input: { file_path: `${APP}/gemini-${file}`, content: "notes\n" } }),
    spawn: (prompt) => ({ name: "invoke_agent", input: { agent_name: "generalist", prompt } }),
    question: (question) => ({
      name: "ask_user",
      input: {
        questions: [
          {
            question,
            header: "Colour",
            type: "choice",
            options: ["Red", "Blue"].map((label) => ({ label, description: "A colour" })),
          },
        ],
      },
    }),
    finish: (response) => ({ name: "complete_task", input: { result: { response } } }),
  },
  opencode: {
    version2Shell: (command) => ({ name: "shell", input: { command } }),
    shell: describedBash,
    guarded: describedBash,
    write: (file) => ({ name: "write", input: { filePath: `${APP}/opencode-${file}`, content: "notes\n" } }),
    spawn: (prompt) => ({ name: "task", input: { description: "Do a task", prompt, subagent_type: "general" } }),
  },
  copilot: {
    shell: describedBash,
    guarded: describedBash,
    question: (message) => ({
      name: "ask_user",
      input: { message, requestedSchema: { properties: { colour: { type: "string", enum: ["Red", "Blue"] } } } },
    }),
    write: (file) => ({ name: "create", input: { path: `${APP}/copilot-${file}`, file_text: "notes\n" } }),
    spawn: (prompt) => ({
      name: "task",
      input: { name: "helper", description: "Do a task", prompt, agent_type: "general-purpose", mode: "sync" },
    }),
  },
};
