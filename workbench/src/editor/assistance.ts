// What the author can ask of the language server: completion, help, definitions, fixes, renaming and formatting.

import { type Completion, autocompletion, snippet } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-types";

import type { Document } from "../project/document";
import { ask, attempt, pickFrom, tell } from "../shell/dialogs";
import { applyWorkspaceEdit, renameAt } from "./changes";
import { request } from "./language";
import { reveal } from "./navigation";
import { offsetOf, pathOf, positionOf, spanOf, uriOf } from "./positions";
import { fromMarkdown, withCode } from "./wording";

const SNIPPET: lsp.InsertTextFormat = 2;

function cursorIn({ view: { state } }: Document): lsp.Position {
  return positionOf(state.doc, state.selection.main.head);
}

function option({ label, detail, documentation, textEdit, insertTextFormat }: lsp.CompletionItem): Completion {
  const text = textEdit?.newText ?? label;
  const help = typeof documentation === "object" ? documentation.value : documentation;
  return {
    label,
    detail,
    info: help ? () => withCode(help) : undefined,
    apply: insertTextFormat === SNIPPET ? snippet(text.replace(/\$(\d)/g, "${$1}")) : text,
  };
}

function completion(document: Document): Extension {
  return autocompletion({
    icons: false,
    // Enter ends a line unless something has been picked. Tab takes the first.
    selectOnOpen: false,
    override: [
      async (context) => {
        if (!context.explicit && !context.matchBefore(/[\p{L}\p{N}<"'.${/-]/u)) return null;
        const position = positionOf(context.state.doc, context.pos);
        const items = await request<lsp.CompletionItem[]>(document, "completion", { position });
        const edit = items?.[0]?.textEdit as lsp.TextEdit | undefined;
        return items && edit
          ? { from: offsetOf(context.state.doc, edit.range.start), options: items.map(option) }
          : null;
      },
    ],
  });
}

function help(document: Document): Extension {
  return hoverTooltip(async ({ state: { doc } }, offset) => {
    const found = await request<lsp.Hover>(document, "hover", { position: positionOf(doc, offset) });
    if (!found?.range) return null;
    const { from, to } = spanOf(doc, found.range);
    return { pos: from, end: to, create: () => ({ dom: fromMarkdown((found.contents as lsp.MarkupContent).value) }) };
  });
}

function show({ uri, range: { start } }: lsp.Location): void {
  reveal(pathOf(uri), start.line + 1, { column: start.character });
}

async function goToDefinition(document: Document, position = cursorIn(document)): Promise<void> {
  const [first] = (await request<lsp.Location[]>(document, "definition", { position })) ?? [];
  if (first) show(first);
}

async function listUses(document: Document): Promise<void> {
  const more = { position: cursorIn(document), context: { includeDeclaration: true } };
  const uses = (await request<lsp.Location[]>(document, "references", more)) ?? [];
  if (uses.length === 0) return tell("Put the cursor on a name.");
  const picked = await pickFrom(
    "Uses",
    uses,
    ({ uri, range }) => `${pathOf(uri).slice(1)}, line ${range.start.line + 1}`,
  );
  if (picked) show(picked);
}

async function rename(document: Document): Promise<void> {
  const position = cursorIn(document);
  const found = await request<{ placeholder: string }>(document, "prepareRename", { position });
  const name = found && (await ask("Rename", `A new name for ${found.placeholder}, in every file`, found.placeholder));
  if (name) await renameAt(document, position, name);
}

export async function format(document: Document): Promise<void> {
  const edits = await request<lsp.TextEdit[]>(document, "formatting", { options: { tabSize: 2, insertSpaces: true } });
  if (edits?.length) applyWorkspaceEdit({ changes: { [uriOf(document.path)]: edits } });
  else tell("Nothing was changed.");
}

export function fixesAt(document: Document, from: number, to: number): void {
  attempt(async () => {
    const { doc } = document.view.state;
    const range = { start: positionOf(doc, from), end: positionOf(doc, to) };
    const fixes = await request<lsp.CodeAction[]>(document, "codeAction", { range, context: { diagnostics: [] } });
    if (!fixes?.length) return tell("There is no quick fix here.");
    const fix = await pickFrom("Quick fixes", fixes, (it) => it.title);
    if (fix?.edit && doc === document.view.state.doc) applyWorkspaceEdit(fix.edit);
  });
}

export function assistance(document: Document): Extension {
  const bind = (key: string, action: (document: Document) => Promise<void>) => ({
    key,
    run: () => (attempt(() => action(document)), true),
  });
  const fixLine = ({ state }: EditorView) => {
    const { from, to } = state.doc.lineAt(state.selection.main.head);
    fixesAt(document, from, to);
    return true;
  };
  return [
    completion(document),
    help(document),
    keymap.of([
      bind("F2", rename),
      bind("F12", goToDefinition),
      bind("Shift-F12", listUses),
      bind("Shift-Alt-f", format),
      { key: "Mod-.", run: fixLine },
    ]),
    EditorView.domEventHandlers({
      click(event, view) {
        const offset = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
        if (offset !== null) attempt(() => goToDefinition(document, positionOf(view.state.doc, offset)));
      },
    }),
  ];
}
