// The keys that work anywhere on the page, and the list of all keys.

import { redo, undo } from "@codemirror/commands";

import { app } from "../app";
import { showWhy } from "../play/inspector";
import { active } from "../project/project";
import { saveAll } from "../project/saving";
import { outline } from "../story";
import { PICTURE_KEYS } from "../views/keys";
import { attempt, dialog, pickFrom } from "./dialogs";
import { offerToOpen } from "./opening";

const KEYS = {
  Anywhere: {
    "Ctrl+S, Ctrl+O": "save, open",
    "Ctrl+Z, Ctrl+Shift+Z": "undo and redo, of typing and drawing alike",
    "Ctrl+K": "find a part of the story, and ask why not",
    "F6, Shift+F6": "go to the next pane, or the one before",
  },
  "In the text": {
    "Ctrl+Space, Tab": "list what can stand here, take the first",
    "F12 or Ctrl+click, Shift+F12": "go to the declaration, list the uses",
    "F2, Ctrl+.": "rename, quick fix",
    "Ctrl+F, F8": "search, next problem",
    "Esc and then Tab": "leave the text",
  },
  ...PICTURE_KEYS,
  "In Play": {
    "1 to 9": "choose",
    "W, T": "wait and see, wait ten steps",
    "P, ., N, E": "run or pause, one step, next firing, to the end",
    "B, R, U": "take back, restart, return to the earlier play",
    M: "force luck, traces and more",
  },
};

export function showKeys(): Promise<unknown> {
  return dialog("Keys", (answer) => (
    <>
      {Object.entries(KEYS).map(([where, keys]) => (
        <>
          <h2>{where}</h2>
          <dl>
            {Object.entries(keys).map(([key, meaning]) => (
              <>
                <dt>{key}</dt>
                <dd>{meaning}</dd>
              </>
            ))}
          </dl>
        </>
      ))}
      <footer>
        <span class="muted grow">On a Mac, Ctrl is ⌘.</span>
        <button onClick={() => answer()}>Close</button>
      </footer>
    </>
  ));
}

export async function findPart(): Promise<void> {
  const part = await pickFrom("Find", outline.value?.parts ?? [], (it) => `${it.kind} \`${it.name}\` ${it.label ?? ""}`);
  if (!part) return;
  app.select({ kind: part.kind, name: part.name });
  showWhy();
}

export function stepHistory(isBack: boolean): void {
  if (active.value) (isBack ? undo : redo)(active.value.view);
}

function nextPane(by: number): void {
  const panes = [...document.querySelectorAll(".pane")];
  const pane = panes.at((panes.findIndex((it) => it.contains(document.activeElement)) + by) % panes.length);
  (pane?.querySelector<HTMLElement>(".cm-content, .offers, [tabindex='0']") ?? pane?.querySelector("button"))?.focus();
}

export function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const key = (event.ctrlKey || event.metaKey) && !event.altKey ? `Ctrl+${event.key.toLowerCase()}` : event.key;
  const hasOwnUndo = event.target instanceof Element && event.target.matches("input:not([type=range], [type=checkbox]), textarea");
  if (key === "Ctrl+s") attempt(saveAll);
  else if (key === "Ctrl+o") attempt(offerToOpen);
  else if (key === "Ctrl+k") attempt(findPart);
  else if (key === "F1") attempt(showKeys);
  else if (key === "F6") nextPane(event.shiftKey ? -1 : 1);
  else if ((key === "Ctrl+z" || key === "Ctrl+y") && !hasOwnUndo) stepHistory(key === "Ctrl+z" && !event.shiftKey);
  else return;
  event.preventDefault();
}
