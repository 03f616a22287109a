// The client of the language server, which runs in a worker. It also keeps story.ts up to date.

import { batch } from "@preact/signals";
import type * as lsp from "vscode-languageserver-types";

import { Crash, Engine } from "../engine/engine";
import type { Message, Outline, Texts } from "../engine/protocol";
import { latest } from "../latest";
import type { Document } from "../project/document";
import { active, documentAt, documents, main, texts } from "../project/project";
import { attempt, complain, pick } from "../shell/dialogs";
import { outline, problems, story } from "../story";
import { applyWorkspaceEdit } from "./changes";
import { showDiagnostics, showHints, showTokens } from "./marks";
import { pathOf, uriOf } from "./positions";

/** After a later key, a plot that is still loading has so long. */
const GRACE_MS = 5000;

/** What one worker has been told. */
let server = { texts: {} as Texts, open: new Set<string>() };
/** The server that each outline's revision is of. */
const sources = new WeakMap<Outline, object>();

export const engine = new Engine(GRACE_MS, () => {
  server = { texts: { ...texts.peek() }, open: new Set() };
  return { method: "start", files: server.texts };
});

function isCurrent(document: Document): boolean {
  return server.texts[document.path] === document.text.peek();
}

function hear(messages: Message[]): void {
  for (const { id, method, params } of messages) {
    if (method === "textDocument/publishDiagnostics") {
      const { uri, diagnostics } = params as { uri: string; diagnostics: lsp.Diagnostic[] };
      const document = documentAt(pathOf(uri));
      if (document && isCurrent(document)) showDiagnostics(document, diagnostics);
    } else if (method === "workspace/applyEdit") {
      if (documents.peek().every(isCurrent)) applyWorkspaceEdit((params as { edit: lsp.WorkspaceEdit }).edit);
    } else if (method === "window/showMessageRequest") {
      const { message, actions } = params as { message: string; actions: { title: string }[] };
      attempt(async () => {
        const title = await pick(
          "Renamed",
          message,
          actions.map((it) => it.title),
        );
        await send({ id, result: { title } });
      });
    }
  }
}

async function sync(signal?: AbortSignal): Promise<void> {
  const changes = () => {
    const isNews = (it: Document) => !isCurrent(it) || (it === active.peek() && !server.open.has(it.path));
    const files = Object.fromEntries(
      documents
        .peek()
        .filter(isNews)
        .map((it) => [it.path, it.text.peek()]),
    );
    for (const path of Object.keys(files)) server.open.add(path);
    Object.assign(server.texts, files);
    return { files };
  };
  hear(await engine.call("change", changes, { signal }));
}

async function send(message: Message, signal?: AbortSignal): Promise<Message | undefined> {
  await sync(signal);
  const messages = await engine.call("talk", { message }, { signal });
  hear(messages);
  return messages.find((it) => it.method === undefined);
}

/** Asks about a file. Null if there is no answer, or some file has been edited in the meantime. */
export async function request<T>(
  document: Document,
  feature: string,
  more: object = {},
  signal?: AbortSignal,
): Promise<T | null> {
  const before = texts.peek();
  const params = { textDocument: { uri: uriOf(document.path) }, ...more };
  const response = await send({ id: 1, method: `textDocument/${feature}`, params }, signal);
  if (response?.error) throw new Error(response.error.message);
  return before === texts.peek() ? ((response?.result ?? null) as T | null) : null;
}

async function describe(signal: AbortSignal): Promise<void> {
  const document = active.peek();
  if (!document) return;
  await sync(signal);
  const found = await engine.call("describe", { active: document.path, main: main.peek() }, { signal });
  signal.throwIfAborted();
  const update = <T>(kept: { value: T }, fresh: T) => {
    if (JSON.stringify(kept.value) !== JSON.stringify(fresh)) kept.value = fresh;
  };
  batch(() => {
    if (found.story || found.main !== main.value) {
      update(story, found.story);
      if (found.outline) sources.set(found.outline, server);
      if (outline.value && sources.get(outline.value) !== server) outline.value = undefined;
      update(outline, found.outline);
    }
    main.value = found.main;
    update(problems, found.problems);
  });
  const tokens = await request<lsp.SemanticTokens>(document, "semanticTokens/full", {}, signal);
  if (tokens) showTokens(document.view, tokens.data);
  await refreshHints(signal);
}

async function refreshHints(signal?: AbortSignal): Promise<void> {
  const document = active.peek();
  if (!document) return;
  const range = { start: { line: 0, character: 0 }, end: { line: document.view.state.doc.lines, character: 0 } };
  const hints = await request<lsp.InlayHint[]>(document, "inlayHint", { range }, signal);
  if (hints) showHints(document.view, hints);
}

const unsent: { about: Outline; report: unknown }[] = [];
const sendReports = latest(
  async () => {
    // A new worker counts its revisions afresh.
    const reports = () =>
      unsent
        .splice(0)
        .filter((it) => sources.get(it.about) === server)
        .map((it) => it.report);
    hear(await engine.call("margin", () => ({ reports: reports() })));
    await refreshHints();
  },
  () => undefined,
);

/** Hands the server what the survey of that outline's story has found for the margin. */
export function addToMargin(about: Outline, report: unknown): void {
  unsent.push({ about, report });
  sendReports();
}

export function startLanguage(): void {
  // A worker that has crashed may only have been too full, so a new one has a try.
  const describeTwice = (signal: AbortSignal) =>
    describe(signal).catch((error: unknown) => {
      if (error instanceof Crash) return describe(signal);
      throw error;
    });
  const refresh = latest(describeTwice, complain);
  texts.subscribe(refresh);
  active.subscribe(refresh);
  // The server's disk is fixed when it starts.
  documents.subscribe(() => {
    engine.stop();
    refresh();
  });
}
