// What the language server paints on the text: colours, underlines, and notes in the margin.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-types";

import type { Document } from "../project/document";
import { fixesAt } from "./assistance";
import { offsetOf, spanOf } from "./positions";
import { withCode } from "./wording";

/** In the order of the server's legend. */
const TOKEN_TYPES = "keyword comment string function event struct class enum enumMember property variable namespace";
const TOKEN_MARKS = TOKEN_TYPES.split(" ").map((type) => Decoration.mark({ class: `token-${type}` }));

/** Decorations that are set whole. An edit moves them along, or else clears them. */
function layer(outlastsEdits: boolean) {
  const replace = StateEffect.define<DecorationSet>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(marks, { effects, docChanged, changes }) {
      for (const effect of effects) if (effect.is(replace)) return effect.value;
      return docChanged && !outlastsEdits ? Decoration.none : marks.map(changes);
    },
    provide: (it) => EditorView.decorations.from(it),
  });
  const show = (view: EditorView, marks: Range<Decoration>[]) =>
    view.dispatch({ effects: replace.of(Decoration.set(marks, true)) });
  return { field, show };
}

const [tokens, hints] = [layer(true), layer(false)];
export const marks = [tokens.field, hints.field];

/** Each token is five numbers, and its place is given from that of the one before. */
export function showTokens(view: EditorView, data: number[]): void {
  const ranges: Range<Decoration>[] = [];
  let [line, character] = [0, 0];
  for (let at = 0; at < data.length; at += 5) {
    const [down = 0, right = 0, length = 0, type = 0] = data.slice(at, at + 4);
    [line, character] = [line + down, down > 0 ? right : character + right];
    const [from, mark] = [offsetOf(view.state.doc, { line, character }), TOKEN_MARKS[type]];
    if (mark && length > 0) ranges.push(mark.range(from, from + length));
  }
  tokens.show(view, ranges);
}

class Hint extends WidgetType {
  constructor(
    readonly label: string,
    readonly tooltip: string,
  ) {
    super();
  }

  override eq(other: Hint): boolean {
    return this.label === other.label && this.tooltip === other.tooltip;
  }

  toDOM(): HTMLElement {
    const textContent = this.label.replace(/^· /, "");
    return Object.assign(document.createElement("span"), {
      className: "margin-note",
      textContent,
      title: this.tooltip,
    });
  }
}

export function showHints(view: EditorView, found: lsp.InlayHint[]): void {
  const widget = ({ label, tooltip = "", position }: lsp.InlayHint) =>
    Decoration.widget({ widget: new Hint(label as string, tooltip as string), side: 1 }).range(
      offsetOf(view.state.doc, position),
    );
  hints.show(view, found.map(widget));
}

export function showDiagnostics(document: Document, found: lsp.Diagnostic[]): void {
  const { view } = document;
  const convert = ({ range, severity, message }: lsp.Diagnostic): Diagnostic => {
    const text = typeof message === "string" ? message : message.value;
    return {
      ...spanOf(view.state.doc, range),
      severity: severity === 1 ? "error" : severity === 2 ? "warning" : "hint",
      message: text,
      renderMessage: () => withCode(text),
      actions: severity === 4 ? [] : [{ name: "Fix…", apply: (_view, from, to) => fixesAt(document, from, to) }],
    };
  };
  view.dispatch(setDiagnostics(view.state, found.map(convert)));
}
