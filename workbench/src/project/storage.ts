// Keeps each project in the browser's own storage, after every key, so that work outlasts its tab.

import { computed, effect, signal } from "@preact/signals";
import { createStore, del, get, set, update, values } from "idb-keyval";

import { latest, messageOf } from "../latest";
import { player } from "../play/session";
import { tell } from "../shell/dialogs";
import { differs } from "./document";
import {
  type Bookmark,
  type StoredProject,
  active,
  documents,
  folder,
  main,
  newId,
  openProject,
  opened,
} from "./project";

export interface Kept extends StoredProject {
  /** Differs for each write, so that a tab can tell if another has written since it did. */
  stamp: string;
  time: number;
}

/** Of the projects that have nothing unsaved, only so many are remembered. */
const MOST_SAVED = 8;

const projects = createStore("petriplot-projects", "projects");
const bookmarks = createStore("petriplot-bookmarks", "bookmarks");

/** Why work is not being kept, if it is not. */
export const storageFailure = signal<string>();
/** Whether some change has yet to be kept. */
export const isKeeping = computed(() => unkept.value.size > 0);

/** Where one opening of a project is kept. */
interface Slot {
  id: string;
  stamp?: string;
}

const unkept = signal(new Map<Slot, StoredProject>());
const slot = computed<Slot | undefined>(
  () => opened.value && { id: opened.value.project.id, stamp: (opened.value.project as Partial<Kept>).stamp },
);

export function hasUnsaved(project: StoredProject): boolean {
  return project.documents.some((it) => differs(it.text, it.saved));
}

/** The newest first. */
export async function keptProjects(): Promise<Kept[]> {
  return (await values<Kept>(projects)).sort((a, b) => b.time - a.time);
}

export function isOpen({ id }: Kept): boolean {
  return id === slot.value?.id;
}

export async function reopen(project: Kept): Promise<void> {
  openProject(project, await get<Bookmark>(project.id, bookmarks));
}

export async function forget({ id }: Kept): Promise<void> {
  await Promise.all([del(id, projects), del(id, bookmarks)]);
}

/** Reopens what this tab had open, or else what was last worked on. False if there is nothing. */
export async function restore(): Promise<boolean> {
  const all = await keptProjects();
  const project = all.find((it) => it.id === history.state) ?? all[0];
  if (project) await reopen(project);
  const spare = all.filter((it) => it !== project && !hasUnsaved(it)).slice(MOST_SAVED);
  await Promise.all(spare.map(forget));
  return project !== undefined;
}

async function write(place: Slot, project: StoredProject): Promise<void> {
  const kept: Kept = { ...project, id: place.id, stamp: newId(), time: Date.now() };
  let winner = kept;
  await update<Kept>(place.id, (old) => (winner = old && old.stamp !== place.stamp ? old : kept), projects);
  if (winner === kept) {
    place.stamp = kept.stamp;
    if (place === slot.peek()) history.replaceState(place.id, "");
    return;
  }
  tell("Another tab has changed this project too. Both versions are kept, under Open.");
  place.id = newId();
  await write(place, project);
}

function fail(error: unknown): void {
  storageFailure.value = messageOf(error);
}

const flush = latest(async () => {
  for (const [place, project] of unkept.peek()) {
    await write(place, project);
    unkept.value = new Map([...unkept.peek()].filter(([, it]) => it !== project));
  }
  storageFailure.value = undefined;
}, fail);

export function startKeeping(): void {
  let seen: Slot | undefined;
  effect(() => {
    if (!opened.value || !slot.value) return;
    const project = {
      ...opened.value.project,
      folder: folder.value,
      documents: documents.value.map((it) => it.stored),
    };
    const isAsOpened = seen !== slot.value;
    seen = slot.value;
    // An example is not kept until it is changed.
    const isFromDisk = project.documents.some((it) => it.saved?.bytes);
    if (isAsOpened && (seen.stamp || !isFromDisk)) {
      history.replaceState(seen.id, "");
      return;
    }
    unkept.value = new Map(unkept.peek()).set(seen, project);
    flush();
  });

  effect(() => {
    const bookmark: Bookmark = { active: active.value?.path, main: main.value, memo: player.memo.value };
    if (!isKeeping.value && slot.value?.stamp && bookmark.memo) set(slot.value.id, bookmark, bookmarks).catch(fail);
  });

  addEventListener("beforeunload", (event) => {
    if (isKeeping.value) event.preventDefault();
  });
}
