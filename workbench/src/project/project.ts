// The files that are being worked on.

import { batch, computed, signal } from "@preact/signals";

import type { Memo, Texts } from "../engine/protocol";
import { outline, problems, selection, story } from "../story";
import { Document, type StoredDocument } from "./document";

export interface StoredProject {
  id: string;
  name: string;
  documents: StoredDocument[];
  folder?: FileSystemDirectoryHandle;
}

/** Where the author was. Nothing is lost with it. */
export interface Bookmark {
  active?: string;
  main?: string;
  memo?: Memo;
}

/** The project as it was opened. */
export const opened = signal<{ project: StoredProject; bookmark: Bookmark }>();
export const folder = signal<FileSystemDirectoryHandle>();
export const documents = signal<Document[]>([]);
export const active = signal<Document>();
/** The path of the plot that is played, drawn and proved. */
export const main = signal<string>();
export const texts = computed<Texts>(() => Object.fromEntries(documents.value.map((it) => [it.path, it.text.value])));

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

export function documentAt(path: string): Document | undefined {
  // A plot may name a file by way of `..`, or with backslashes.
  const spelt = path.normalize().split(/[/\\]/).map(encodeURIComponent).join("/");
  const real = decodeURIComponent(new URL(spelt, "file:///").pathname);
  return documents.value.find((it) => it.path === real);
}

export function openProject(project: StoredProject, bookmark: Bookmark = {}): void {
  for (const document of documents.value) document.close();
  batch(() => {
    story.value = outline.value = selection.value = undefined;
    problems.value = [];
    folder.value = project.folder;
    documents.value = project.documents.map((it) => new Document(it));
    active.value = documents.value.find((it) => it.path === bookmark.active) ?? documents.value[0];
    main.value = bookmark.main;
    opened.value = { project, bookmark };
  });
}

/** Of texts that come from no file, and count as saved until they are changed. */
export function openTexts(name: string, files: Texts): void {
  const each = Object.entries(files).map(([path, text]) => ({ path, text, saved: { text, bytes: "" } }));
  openProject({ id: newId(), name, documents: each.sort(topFirst) });
}

/** A story's own file tends to lie above its episodes, and to have a shorter name than its tests. */
export function topFirst(a: StoredDocument, b: StoredDocument): number {
  const count = (sign: string) => a.path.split(sign).length - b.path.split(sign).length;
  return count("/") || count(".") || a.path.localeCompare(b.path);
}

export function addDocument(path: string, text: string): void {
  if (documents.value.some((it) => it.path.toLowerCase() === path.toLowerCase())) {
    throw new Error(`There is a file ${path.slice(1)} already.`);
  }
  batch(() => {
    active.value = new Document({ path, text });
    documents.value = [...documents.value, active.value];
  });
}

export function removeDocument(document: Document): void {
  batch(() => {
    documents.value = documents.value.filter((it) => it !== document);
    active.value = documents.value[0];
  });
  document.close();
}
