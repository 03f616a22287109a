// The engine's sentences as elements. They are built from text nodes, and never parsed as HTML.

import { type ComponentChildren, render } from "preact";

import { Words } from "../shell/words";

function element(className: string, content: ComponentChildren): HTMLElement {
  const parent = Object.assign(document.createElement("div"), { className });
  render(content, parent);
  return parent;
}

export function withCode(text: string): HTMLElement {
  return element("lines", <Words text={text} />);
}

/** All the Markdown that the server writes: blocks of code, code, bold, and escapes. */
const MARKUP = /^(`{3,})\w*\n([^]*?)\n\1$\n*|`([^`]+)`|\*\*((?:\\.|[^*\\])+)\*\*|\\(.)|[^]/gm;

export function fromMarkdown(markdown: string): HTMLElement {
  const pieces = [...markdown.matchAll(MARKUP)].map(([plain, , block, code, bold, escaped]) => {
    if (block !== undefined) return <pre>{block}</pre>;
    if (code) return <code>{code}</code>;
    return bold ? <b>{bold.replace(/\\(.)/g, "$1")}</b> : (escaped ?? plain);
  });
  return element("lines help", pieces);
}
