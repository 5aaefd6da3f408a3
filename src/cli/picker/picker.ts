// Holds the terminal while the user chooses a session, and gives it back however that ends.
import {
  getKeybindings,
  Input,
  ProcessTerminal,
  parseKey,
  setCapabilities,
  TuiAltScreen,
} from "@earendil-works/pi-tui";
import { Failure } from "../../base/errors.ts";
import { singleSpaced, stripControls } from "../../base/text.ts";
import type { SessionRow } from "../../catalog/rows.ts";
import type { WorkContext } from "../../context.ts";
import { workingDirectory } from "../../os/files.ts";
import { projectOf } from "../../sessions/project.ts";
import { paint } from "../terminal.ts";
import { Choices } from "./choices.ts";
import { type Action, renderScreen } from "./screen.ts";

const INTERRUPTED_EXIT = 130;
const MOVES: Record<string, number> = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1, pageUp: -10, pageDown: 10 };
const PASTE_START = "\x1b[200~";

/** The input would keep whatever is pasted, control characters too. */
const asPaste = (text: string) => `${PASTE_START}${stripControls(singleSpaced(text))}\x1b[201~`;
/** Quotation marks make a phrase. */
const wordsOf = (query: string) => [...query.matchAll(/"([^"]+)"?|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);

/** Undefined if the user chose none. */
export async function pick(context: WorkContext, command: Action, typed: string) {
  // Left to itself, the library would ask tmux about links, and take these keys for a viewport of its own.
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  const viewportKeys = ["pageUp", "pageDown", "search"].map((name) => [`tui.altScreen.${name}`, []]);
  getKeybindings().setUserBindings(Object.fromEntries(viewportKeys));
  const terminal = new ProcessTerminal();
  const tui = new TuiAltScreen(terminal, true, undefined, { mouse: false });
  const placeholderStyle = (text: string) => paint("dim", text);
  const input = new Input({
    prompt: paint("cyan", `${command} ❯ `),
    placeholder: "Type what you remember",
    placeholderStyle,
  });
  input.focused = true;
  input.handleInput(asPaste(typed));
  const done = new AbortController();
  const choices = new Choices({ ...context, signal: AbortSignal.any([context.signal, done.signal]) });

  const picking = new Promise<{ action: Action; row: SessionRow } | undefined>((resolve, reject) => {
    const actions: Record<string, Action> = { enter: command, "ctrl+r": "resume", "ctrl+o": "open" };
    /** An Enter that comes before the search has answered takes what the search puts first. */
    let action: Action | undefined;
    choices.onChange = () => {
      tui.requestRender();
      if (!action || !choices.isSure) return;
      const row = choices.rows[choices.index];
      if (row) resolve({ action, row });
      action = undefined;
    };
    const search = () => choices.search(wordsOf(input.getValue())).catch(reject);
    const handleInput = (data: string) => {
      const key = parseKey(data) ?? "";
      action = actions[key];
      if (action) return choices.onChange();
      if (MOVES[key]) return choices.move(MOVES[key]);
      if (key === "ctrl+c") process.exitCode = INTERRUPTED_EXIT;
      if (key === "ctrl+c" || key === "escape") return resolve(undefined);
      const before = input.getValue();
      if (key === "tab") choices.project = choices.project ? undefined : projectOf({ cwd: workingDirectory() })?.name;
      else input.handleInput(data.startsWith(PASTE_START) ? asPaste(data) : data);
      if (key === "tab" || input.getValue() !== before) void search();
    };
    const render = (width: number) => renderScreen({ choices, input, command }, width, terminal.rows);
    const root = { render, handleInput, invalidate() {} };
    tui.setLayoutRoot(root);
    tui.setFocus(root);
    // The other signals that end a program abort the context.
    process.once("SIGQUIT", () => reject(new Failure("Stopped by SIGQUIT")));
    void search();
    tui.start();
    tui.renderNow();
    choices.watch().catch(reject);
  });
  try {
    return await picking;
  } finally {
    done.abort();
    // What the terminal has yet to send, such as the release of a key, must not reach the next program.
    await terminal.drainInput(200, 20);
    tui.stop({ preserveScreen: true });
    choices.known?.catalog.save();
    for (const problem of new Set(choices.known?.problems)) context.log.warn(problem);
  }
}
