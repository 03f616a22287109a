// How the text looks before the server has spoken. Keywords and names get their colours from that.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { RangeSetBuilder } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** Tells prose and comments from the rest. `prose` is the indentation of the `>` that is in force. */
export const plotText = StreamLanguage.define<{ prose?: number }>({
  startState: () => ({}),
  token(stream, state) {
    if (stream.sol() && stream.indentation() <= (state.prose ?? Infinity)) state.prose = undefined;
    if (stream.eatSpace()) return null;
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.column() === stream.indentation() && stream.eat(">")) {
      state.prose = stream.indentation();
      return "keyword";
    }
    if (state.prose !== undefined) return stream.match(/^\S+/) ? "inserted" : null;
    if (stream.match(/^"[^"]*"?/)) return "string";
    if (stream.match(/^\d[\w:.]*%?/)) return "number";
    if (!stream.match(/^[\p{L}$][\p{L}\p{N}_.-]*/u)) stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "//" } },
});

/** A line that is too long goes on below its own start. */
const hangingIndent = EditorView.decorations.of(({ viewport, state: { doc } }) => {
  const lines = new RangeSetBuilder<Decoration>();
  for (let at = viewport.from; at <= viewport.to;) {
    const { from, to, text } = doc.lineAt(at);
    const style = `--hang: ${Math.min(text.length - text.trimStart().length, 16) + 2}ch`;
    lines.add(from, from, Decoration.line({ attributes: { style } }));
    at = to + 1;
  }
  return lines.finish();
});

export const appearance = [syntaxHighlighting(classHighlighter), EditorView.lineWrapping, hangingIndent];
