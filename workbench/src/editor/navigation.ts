// Between the cursor and the selection.

import { EditorView, type ViewUpdate } from "@codemirror/view";

import type { Document } from "../project/document";
import { active, documentAt } from "../project/project";
import { layout, setLayout } from "../shell/layout";
import { isSelected, outline, selection, story } from "../story";
import { offsetOf } from "./positions";

/** Puts the cursor on a line, which counts from 1. */
export function reveal(file: string, line: number, { column = 0, takesFocus = true } = {}): void {
  const document = documentAt(file);
  if (!document) return;
  active.value = document;
  const { view } = document;
  const anchor = offsetOf(view.state.doc, { line: Math.max(line - 1, 0), character: column });
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 44 }) });
  if (!takesFocus) return;
  if (!layout.value.showsText) setLayout({ showsText: true });
  requestAnimationFrame(() => view.focus());
}

/** Selects the innermost part that the author has moved the cursor into. */
export function followCursor(document: Document, { transactions, state }: ViewUpdate): void {
  const isLoaded = story.value?.files[document.path] === document.text.value;
  if (!isLoaded || !transactions.some((it) => it.isUserEvent("select"))) return;
  const line = state.doc.lineAt(state.selection.main.head).number;
  const around = outline.value?.parts.filter(
    (it) => it.line <= line && line <= it.lastLine && documentAt(it.file) === document,
  );
  // A declaration in a template is that of several parts.
  const [part] = around?.sort((a, b) => b.line - a.line || Number(isSelected(b)) - Number(isSelected(a))) ?? [];
  if (part && !isSelected(part)) selection.value = { kind: part.kind, name: part.name };
}
