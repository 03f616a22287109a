// Questions that wait for an answer, and messages that pass.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { messageOf } from "../latest";
import { Words } from "./words";

const TOAST_MS = 7000;
const MOST_LISTED = 100;
/** A longer list has a search field. */
const MOST_UNSEARCHED = 8;

interface Question {
  title: string;
  body: ComponentChildren;
  cancel: () => void;
}

/** The first is shown. */
const questions = signal<Question[]>([]);
const toast = signal<{ text: string; isBad: boolean }>();
let toastTimer = 0;

export function tell(text: string, isBad = false): void {
  toast.value = { text, isBad };
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(hush, TOAST_MS + 40 * text.length);
}

export function hush(): void {
  toast.value = undefined;
}

/** To close a file picker is no error. */
export function complain(error: unknown): void {
  if (!(error instanceof DOMException && error.name === "AbortError")) tell(messageOf(error), true);
}

/** Starts work that nobody waits for, and shows any failure. */
export function attempt(work: () => Promise<unknown>): void {
  work().catch(complain);
}

/** Undefined if it is closed with no answer. */
export function dialog<T>(
  title: string,
  body: (answer: (value?: T) => void) => ComponentChildren,
): Promise<T | undefined> {
  return new Promise((resolve) => {
    const answer = (value?: T) => {
      // Closing it gives the focus back to what had it.
      document.querySelector<HTMLDialogElement>("dialog.question")?.close();
      questions.value = questions.value.filter((it) => it !== question);
      resolve(value);
    };
    const question = { title, body: body(answer), cancel: () => answer() };
    questions.value = [...questions.value, question];
  });
}

export function ask(title: string, label: string, initial = ""): Promise<string | undefined> {
  return dialog<string>(title, (answer) => (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        answer(event.currentTarget.querySelector("input")?.value);
      }}
    >
      <label>
        {label}
        <input autofocus defaultValue={initial} spellcheck={false} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <footer>
        <button type="button" onClick={() => answer()}>
          Cancel
        </button>
        <button class="primary">OK</button>
      </footer>
    </form>
  ));
}

/** Cancel has the focus, so that a stray Enter decides nothing. */
export function pick(title: string, text: string, options: string[]): Promise<string | undefined> {
  return dialog<string>(title, (answer) => (
    <>
      <p class="lines">{text}</p>
      <footer>
        <button autofocus onClick={() => answer()}>
          {options.length > 0 ? "Cancel" : "Close"}
        </button>
        {options.map((it) => (
          <button class={options.length === 1 ? "primary" : ""} onClick={() => answer(it)}>
            {it}
          </button>
        ))}
      </footer>
    </>
  ));
}

export async function inform(title: string, text: string): Promise<void> {
  await pick(title, text, []);
}

function List<T>({ items, titleOf, answer }: { items: T[]; titleOf: (item: T) => string; answer: (item?: T) => void }) {
  const [typed, setTyped] = useState("");
  const fits = items.filter((it) => titleOf(it).toLowerCase().includes(typed.toLowerCase()));
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) stops[stops.findIndex((it) => it === event.target) + by]?.focus();
    else if (event.key === "Enter" && event.target instanceof HTMLInputElement) answer(fits[0]);
    else return;
    event.preventDefault();
  };
  return (
    <div onKeyDown={onKeyDown}>
      {items.length > MOST_UNSEARCHED && (
        <input aria-label="Search" placeholder="Search" onInput={(event) => setTyped(event.currentTarget.value)} />
      )}
      {fits.length === 0 && <p class="muted">There is none.</p>}
      <ul class="rows">
        {fits.slice(0, MOST_LISTED).map((it) => (
          <li>
            <button onClick={() => answer(it)}>
              <span>
                <Words text={titleOf(it)} />
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function pickFrom<T>(title: string, items: T[], titleOf: (item: T) => string): Promise<T | undefined> {
  return dialog<T>(title, (answer) => <List items={items} titleOf={titleOf} answer={answer} />);
}

function Modal({ question: { title, body, cancel } }: { question: Question }) {
  const box = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => box.current?.showModal(), []);
  // Only the backdrop is the dialog's own.
  const onMouseDown = (event: MouseEvent) => event.target === box.current && cancel();
  return (
    <dialog class="question" aria-label={title} ref={box} onCancel={cancel} onMouseDown={onMouseDown}>
      <div>
        <h1>{title}</h1>
        {body}
      </div>
    </dialog>
  );
}

export function Dialogs() {
  const [question] = questions.value;
  return (
    <>
      {question && <Modal question={question} key={question} />}
      <div role="status">
        {toast.value && (
          <p class={`toast lines ${toast.value.isBad ? "is-bad" : ""}`} onClick={hush}>
            <Words text={toast.value.text} />
          </p>
        )}
      </div>
    </>
  );
}
