// Write: the files, the editor, and the problems of the story.

import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";

import { follow } from "../play/session";
import type { Document } from "../project/document";
import { active, addDocument, documents, removeDocument } from "../project/project";
import { settleClash } from "../project/saving";
import { ask, attempt, pick } from "../shell/dialogs";
import { Words } from "../shell/words";
import { problems } from "../story";
import { format } from "./assistance";
import { reveal } from "./navigation";
import "./editor.css";

/** With more files than this, they are in a list. */
const MOST_TABS = 4;
const MOST_PROBLEMS = 50;

async function addFile(): Promise<void> {
  const typed = await ask("New file", "Its name, such as episodes/raid.plot");
  if (!typed) return;
  const names = typed.trim().normalize().split(/[/\\]/).filter(Boolean);
  if (names.length === 0 || names.some((it) => /^\.|[<>:"|?*]/.test(it)))
    throw new Error(`“${typed}” is no name for a file.`);
  const path = `/${names.join("/")}`.replace(/(?<!\.plot|\.xml)$/i, ".plot");
  const name = /([\p{L}\p{N}-]*)[^/]*$/u.exec(path)?.[1] || "untitled";
  addDocument(path, /\.xml$/i.test(path) ? `<plot name="${name}">\n</plot>\n` : `plot ${name}\n`);
}

async function removeFile(document: Document): Promise<void> {
  const loss = document.isUnsaved.value ? " What you have not saved of it is lost." : "";
  const text = `It leaves this project, and any file on disk stays as it is.${loss}`;
  if (await pick(`Remove ${document.name}?`, text, ["Remove"])) removeDocument(document);
}

function Files({ shown }: { shown: Document }) {
  const all = documents.value;
  const isScenario = /\.test\.\w+$/i.test(shown.path);
  const label = (it: Document) => it.name + (it.isUnsaved.value ? " •" : "");
  return (
    <div class="toolbar">
      {all.length > MOST_TABS ? (
        <select
          aria-label="File"
          value={all.indexOf(shown)}
          onChange={(event) => (active.value = all[Number(event.currentTarget.value)])}
        >
          {all.map((it, at) => (
            <option value={at}>{label(it)}</option>
          ))}
        </select>
      ) : (
        all.map((it) => (
          <button class="tab" aria-pressed={it === shown} onClick={() => (active.value = it)}>
            {label(it)}
          </button>
        ))
      )}
      <span class="gap" />
      {isScenario && <button onClick={() => follow(shown.name, shown.text.value)}>Play this</button>}
      <button onClick={() => attempt(addFile)}>New file</button>
      {all.length > 1 && <button onClick={() => attempt(() => removeFile(shown))}>Remove</button>}
      <button onClick={() => attempt(() => format(shown))}>Format</button>
    </div>
  );
}

function Editor({ view }: { view: EditorView }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    box.current?.replaceChildren(view.dom);
    view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head, { y: "center" }) });
  }, [view]);
  return <div class="editor" ref={box} />;
}

function Problems() {
  if (problems.value.length === 0) return null;
  return (
    <ul class="problems rows" aria-label="Problems">
      {problems.value.slice(0, MOST_PROBLEMS).map(({ isError, message, hint, file, line }) => (
        <li>
          <button onClick={() => reveal(file, line)}>
            <b class={isError ? "bad" : "warn"}>{isError ? "error" : "warning"}</b>
            <span class="grow">
              <Words text={hint ? `${message}; ${hint}` : message} />
            </span>
            <span class="muted">{`${file.slice(1)}:${line}`}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function TextPane() {
  const shown = active.value;
  if (!shown) return null;
  return (
    <section class="pane text" aria-label="Text">
      <Files shown={shown} />
      {documents.value
        .filter((it) => it.hasClash.value)
        .map((it) => (
          <p class="banner" role="alert">
            <span class="grow">{it.name} has changed on disk, and differs from the text here.</span>
            <button onClick={() => attempt(() => settleClash(it))}>Choose which to keep…</button>
          </p>
        ))}
      <Editor view={shown.view} />
      <Problems />
    </section>
  );
}
