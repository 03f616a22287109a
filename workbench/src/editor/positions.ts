// Between the language server's terms and the editor's.

import type { Text } from "@codemirror/state";
import type { Position, Range } from "vscode-languageserver-types";

export function offsetOf(text: Text, { line, character }: Position): number {
  if (line >= text.lines) return text.length;
  const { from, to } = text.line(line + 1);
  return Math.min(from + character, to);
}

export function spanOf(text: Text, { start, end }: Range): { from: number; to: number } {
  return { from: offsetOf(text, start), to: offsetOf(text, end) };
}

export function positionOf(text: Text, offset: number): Position {
  const line = text.lineAt(offset);
  return { line: line.number - 1, character: offset - line.from };
}

/** Spelt as the server spells it, which escapes a few more characters than JavaScript does. */
export function uriOf(path: string): string {
  const escaped = path.split("/").map(encodeURIComponent).join("/");
  return `file://${escaped.replace(/[!'()*]/g, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase()}`)}`;
}

export function pathOf(uri: string): string {
  return decodeURIComponent(uri.slice("file://".length));
}
