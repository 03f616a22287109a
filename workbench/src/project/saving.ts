// Saves files, and watches them. A file is replaced only if it is as it was last seen, or the author says so.

import { batch } from "@preact/signals";

import { replaceTexts } from "../editor/changes";
import { bytesIn, toBytes } from "../engine/bytes";
import { latest } from "../latest";
import { pick, tell } from "../shell/dialogs";
import type { Document } from "./document";
import { download } from "./download";
import { documents, folder } from "./project";
import { canWrite, codec, read } from "./reading";

const WATCH_MS = 2000;

/** Saving and watching take turns, or the one would take the other's work for a stranger's. */
let turn: Promise<unknown> = Promise.resolve();
function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const done = turn.then(work);
  turn = done.catch(() => undefined);
  return done;
}

async function fileOf(handle: FileSystemFileHandle): Promise<File | undefined> {
  try {
    return await handle.getFile();
  } catch (error) {
    if (error instanceof DOMException && error.name === "NotFoundError") return undefined;
    throw error;
  }
}

async function allow(handle: FileSystemHandle): Promise<void> {
  if ((await handle.requestPermission({ mode: "readwrite" })) !== "granted") {
    throw new Error(`Not saved: the browser did not allow writing to ${handle.name}.`);
  }
}

async function createIn(top: FileSystemDirectoryHandle, path: string): Promise<FileSystemFileHandle> {
  const names = path.split("/").slice(1);
  let parent = top;
  for (const name of names.slice(0, -1)) parent = await parent.getDirectoryHandle(name, { create: true });
  return parent.getFileHandle(names.at(-1) ?? "", { create: true });
}

/** An undo brings the earlier text back. */
async function load(document: Document, file: File, mayDropChanges: boolean): Promise<void> {
  const { bytes, text, problem } = await read(document.path, file);
  if (problem) throw new Error(problem);
  if (document.isUnsaved.value && !mayDropChanges) return;
  batch(() => {
    replaceTexts({ [document.path]: text }, { showsIt: false });
    document.saved.value = { bytes, text };
    document.hasClash.value = false;
  });
}

/** False if the author has called it off. */
async function write(document: Document, handle: FileSystemFileHandle, isPickedToReplace: boolean): Promise<boolean> {
  const file = await fileOf(handle);
  const found = file && (await bytesIn(file));
  if (file && found && found !== document.saved.value?.bytes && !isPickedToReplace) {
    const [theirs, mine] = ["Load the one on disk", "Replace it with mine"];
    const text = "If you load it, Undo brings your text back. If you replace it, what is on disk is lost.";
    const choice = await pick(`${document.name} is different on disk`, text, [theirs, mine]);
    if (choice === theirs) await load(document, file, true);
    if (choice !== mine) return false;
    // It may have changed once more, while the question was open.
    const now = await fileOf(handle);
    if (now && (await bytesIn(now)) !== found) return write(document, handle, false);
  }
  const text = document.text.value;
  const bytes = await codec.call("encode", { text, earlier: document.saved.value?.bytes ?? "" });
  const stream = await handle.createWritable();
  await stream.write(toBytes(bytes));
  await stream.close();
  batch(() => {
    document.handle.value = handle;
    document.saved.value = { bytes, text };
    document.hasClash.value = false;
  });
  return true;
}

async function save(document: Document): Promise<boolean> {
  if (!canWrite()) {
    const text = document.text.value;
    const bytes = await codec.call("encode", { text, earlier: document.saved.value?.bytes ?? "" });
    download(document.path.split("/").at(-1) ?? "", [toBytes(bytes)]);
    document.saved.value = { bytes, text };
    return true;
  } else if (folder.value) {
    await allow(folder.value);
    return write(document, await createIn(folder.value, document.path), false);
  } else if (document.handle.value) {
    await allow(document.handle.value);
    return write(document, document.handle.value, false);
  }
  // The system's own dialog asks before it replaces a file.
  return write(document, await showSaveFilePicker({ suggestedName: document.path.split("/").at(-1) }), true);
}

/** Saves those that have changes, or no file yet. */
export function saveAll(): Promise<void> {
  return inTurn(async () => {
    const hasFile = (it: Document) => (canWrite() ? it.handle.value : it.saved.value?.bytes);
    const due = documents.value.filter((it) => it.isUnsaved.value || !hasFile(it));
    if (canWrite() && !folder.value && documents.value.length > 1 && !documents.value.some(hasFile)) {
      folder.value = await showDirectoryPicker({ mode: "readwrite" });
    }
    const saved: string[] = [];
    for (const document of due) if (await save(document)) saved.push(document.name);
    if (saved.length > 0)
      tell(`${canWrite() ? "Saved" : "Downloaded"} ${saved.length > 3 ? `${saved.length} files` : saved.join(", ")}.`);
    else if (due.length === 0) tell("Everything is saved.");
  });
}

export function settleClash(document: Document): Promise<boolean> {
  return inTurn(() => save(document));
}

const lastSeen = new WeakMap<Document, string>();

async function look(document: Document): Promise<void> {
  const handle = document.handle.value;
  if (!handle || (await handle.queryPermission()) !== "granted") return;
  const [file, saved] = [await fileOf(handle), document.saved.value];
  if (saved && !file !== Boolean(saved.isGone)) document.saved.value = { ...saved, isGone: !file };
  if (!file || lastSeen.get(document) === `${file.lastModified} ${file.size}`) return;
  const hasChanged = (await bytesIn(file)) !== document.saved.value?.bytes;
  lastSeen.set(document, `${file.lastModified} ${file.size}`);
  document.hasClash.value = hasChanged;
  if (!hasChanged || !documents.value.includes(document)) return;
  await load(document, file, false);
  if (!document.hasClash.peek())
    tell(`${document.name} changed on disk, and is loaded again. Undo brings the earlier text back.`);
}

export function startWatching(): void {
  // A file may be half written, or in no encoding that can be read. Saving looks again, and asks.
  const ignore = () => undefined;
  const lookAtAll = latest(async () => {
    for (const it of documents.value) if (!document.hidden) await inTurn(() => look(it)).catch(ignore);
  }, ignore);
  addEventListener("focus", lookAtAll);
  setInterval(lookAtAll, WATCH_MS);
}
