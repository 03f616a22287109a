// The editor of one file.

import {
  acceptCompletion,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { xml } from "@codemirror/lang-xml";
import { indentService } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  type Command,
  EditorView,
  drawSelection,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";

import type { Document } from "../project/document";
import { appearance, plotText } from "./appearance";
import { assistance } from "./assistance";
import { followHistory } from "./changes";
import { marks } from "./marks";
import { followCursor } from "./navigation";

const complete: Command = (view) => {
  if (completionStatus(view.state) !== "active") return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
};

/** Enter after one of these starts its body, unless that follows a colon on the same line. */
const bodyIndent = indentService.of((context, at) => {
  if (context.simulatedBreak !== at) return undefined;
  const head = context.lineAt(at, -1).text.replace(/"[^"]*"|\/\/.*/g, "");
  return /^(action|choice|ending|person)\s/.test(head) && !/:\s*[^\s\d]|:\s+\d/.test(head) ? context.unit : undefined;
});

export function extensionsFor(document: Document): Extension {
  return [
    /\.(xml|pnml|jucm)$/i.test(document.path) ? xml() : [plotText, bodyIndent],
    appearance,
    marks,
    lineNumbers(),
    highlightActiveLine(),
    highlightSpecialChars(),
    highlightSelectionMatches({ minSelectionLength: 3 }),
    drawSelection(),
    history(),
    assistance(document),
    keymap.of([
      { key: "Tab", run: complete },
      indentWithTab,
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
      ...lintKeymap,
    ]),
    EditorView.contentAttributes.of({ "aria-label": `The text of ${document.name}` }),
    EditorView.updateListener.of((update) => {
      if (update.docChanged) document.text.value = update.state.doc.toString();
      followHistory(document, update);
      followCursor(document, update);
    }),
  ];
}
