// Edits that do not come from typing. Each is one step of undo, in however many files.

import { isolateHistory, redo, undo } from "@codemirror/commands";
import type { ChangeSpec, Text } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { batch } from "@preact/signals";
import { diffWordsWithSpace } from "diff";
import type * as lsp from "vscode-languageserver-types";

import type { Selection, Texts } from "../engine/protocol";
import type { Document } from "../project/document";
import { active, documentAt, main, texts } from "../project/project";
import { complain } from "../shell/dialogs";
import { hasErrors, partFor, selection } from "../story";
import { engine, request } from "./language";
import { pathOf, spanOf } from "./positions";

/** Past this, the whole text is replaced. */
const DIFF_MS = 100;

type Step = Map<Document, { before: Text; after: Text }>;

/** For each file, the steps that it shares with others. */
const sharedSteps = new WeakMap<Document, Step[]>();

function apply(edits: [Document, ChangeSpec][], showsIt: boolean): void {
  const step: Step = new Map();
  batch(() => {
    for (const [document, spec] of edits) {
      const { view } = document;
      const [before, changes] = [view.state.doc, view.state.changes(spec)];
      let first: number | undefined;
      changes.iterChangedRanges((_from, _to, start) => (first ??= start));
      if (first === undefined) continue;
      const effects = showsIt ? EditorView.scrollIntoView(first, { yMargin: 60 }) : [];
      view.dispatch({ changes, effects, annotations: isolateHistory.of("full") });
      step.set(document, { before, after: view.state.doc });
    }
    const changed = [...step.keys()];
    if (showsIt && changed[0] && !changed.some((it) => it === active.value)) active.value = changed[0];
    if (step.size > 1) for (const it of changed) sharedSteps.set(it, [step, ...(sharedSteps.get(it) ?? [])]);
  });
}

/** When a shared step is undone or redone in one file, it is in the others too. */
export function followHistory(document: Document, { transactions, startState, state }: ViewUpdate): void {
  const isUndo = transactions.some((it) => it.isUserEvent("undo"));
  if (!isUndo && !transactions.some((it) => it.isUserEvent("redo"))) return;
  const [from, to] = isUndo ? (["after", "before"] as const) : (["before", "after"] as const);
  const isIt = (it: Step) => it.get(document)?.[from].eq(startState.doc) && it.get(document)?.[to].eq(state.doc);
  for (const [other, versions] of sharedSteps.get(document)?.find(isIt) ?? []) {
    if (other.view.state.doc.eq(versions[from])) (isUndo ? undo : redo)(other.view);
  }
}

/** Only what differs is replaced, so that the cursor and the marks stay where they are. */
function differences(old: string, fresh: string): ChangeSpec {
  const pieces = diffWordsWithSpace(old, fresh, { timeout: DIFF_MS });
  if (!pieces) return { from: 0, to: old.length, insert: fresh };
  let at = 0;
  return pieces.flatMap(({ value, added, removed }): ChangeSpec[] => {
    if (added) return [{ from: at, insert: value }];
    at += value.length;
    return removed ? [{ from: at - value.length, to: at }] : [];
  });
}

export function replaceTexts(files: Texts, { showsIt = true } = {}): void {
  const edits = Object.entries(files).flatMap(([path, text]): [Document, ChangeSpec][] => {
    const document = documentAt(path);
    return document ? [[document, differences(document.text.value, text)]] : [];
  });
  apply(edits, showsIt);
}

export function applyWorkspaceEdit({ changes = {} }: lsp.WorkspaceEdit): void {
  const edits = Object.entries(changes).flatMap(([uri, list]): [Document, ChangeSpec][] => {
    const document = documentAt(pathOf(uri));
    if (!document) return [];
    return [[document, list.map((it) => ({ ...spanOf(document.view.state.doc, it.range), insert: it.newText }))]];
  });
  apply(edits, false);
}

/** Says why, if the edit is not made. */
async function isMade(edit: () => Promise<boolean>): Promise<boolean> {
  try {
    if (hasErrors.value) throw new Error("Mend the errors in the text first, or undo them.");
    if (!(await edit())) throw new Error("The text changed in the meantime. Try again.");
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}

/** Makes the edit that a gesture in a picture stands for. */
export function applyGesture(gesture: unknown): Promise<boolean> {
  return isMade(async () => {
    const before = texts.value;
    const { files } = await engine.call("edit", { story: { main: main.value ?? "", files: before }, request: gesture });
    if (texts.value !== before) return false;
    replaceTexts(files);
    return true;
  });
}

export async function renameAt(document: Document, position: lsp.Position, newName: string): Promise<boolean> {
  const edit = await request<lsp.WorkspaceEdit>(document, "rename", { position, newName });
  if (edit) applyWorkspaceEdit(edit);
  return edit !== null;
}

export function renamePart(selected: Selection, newName: string): Promise<boolean> {
  return isMade(async () => {
    const part = partFor(selected);
    const document = part && documentAt(part.file);
    if (part?.name !== selected.name || !document) throw new Error(`The text does not declare ${selected.name}.`);
    active.value = document;
    if (!(await renameAt(document, { line: part.line - 1, character: part.column }, newName))) return false;
    selection.value = { kind: selected.kind, name: part.name.replace(/[^.]*$/, () => newName.trim()) };
    return true;
  });
}
