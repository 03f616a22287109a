// Reads files that the author picks or drops.

import { bytesIn } from "../engine/bytes";
import { Engine } from "../engine/engine";
import { follow } from "../play/session";
import { inform } from "../shell/dialogs";
import type { StoredDocument } from "./document";
import { newId, openProject, topFirst } from "./project";

const EXTENSIONS = [".plot", ".xml", ".pnfg", ".pnml", ".jucm"] as const;
const MOST_FILES = 1000;
const MOST_MIB = 16;
/** Of any kind, in a folder and all below it. */
const MOST_ENTRIES = 20_000;

/** For encodings alone, so that saving never waits for a story to load. */
export const codec = new Engine(0);

interface Picked {
  path: string;
  file: File;
  handle?: FileSystemFileHandle;
}

const mayBeOurs = (name: string) => EXTENSIONS.some((it) => name.toLowerCase().endsWith(it));

export async function read(path: string, file: File) {
  if (file.size > MOST_MIB << 20) throw new Error(`${path.slice(1)} is larger than ${MOST_MIB} MiB.`);
  const bytes = await bytesIn(file);
  return { bytes, ...(await codec.call("decode", { path, bytes })) };
}

/** In a folder, what is no part of a story is passed over. A trace that is picked alone is played. */
async function open(picked: Picked[], folder?: { name: string; handle?: FileSystemDirectoryHandle }): Promise<void> {
  const documents: StoredDocument[] = [];
  const unread: string[] = [];
  let size = 0;
  for (const { path, file, handle } of picked) {
    if (folder && file.size > MOST_MIB << 20) continue;
    const { bytes, text, problem, kind } = await read(path, file);
    if (kind === "trace" && !folder && picked.length === 1) return follow(file.name, text);
    if (kind === "trace" || (folder && kind === "other")) continue;
    // It could not be saved again as it was.
    if (problem) unread.push(problem);
    else documents.push({ path: path.normalize(), text, saved: { bytes, text }, handle });
    size += file.size;
    if (documents.length > MOST_FILES || size > MOST_MIB << 20) {
      throw new Error(`That is more than ${MOST_FILES} files or ${MOST_MIB} MiB. Open one story's folder.`);
    }
  }
  const [first] = documents.sort(topFirst);
  if (first) openProject({ id: newId(), name: folder?.name ?? first.path.slice(1), documents, folder: folder?.handle });
  if (unread.length > 0) await inform("Not opened", unread.join("\n"));
  else if (!first) throw new Error("There is no plot there.");
}

async function pickedBy(handle: FileSystemFileHandle, path = `/${handle.name}`): Promise<Picked> {
  return { path, file: await handle.getFile(), handle };
}

async function openDirectory(top: FileSystemDirectoryHandle): Promise<void> {
  const picked: Picked[] = [];
  const folders = [{ path: "", handle: top }];
  let entries = 0;
  for (const folder of folders) {
    for await (const handle of folder.handle.values()) {
      if (++entries > MOST_ENTRIES) throw new Error(`${top.name} has too many files. Open one story's folder.`);
      const path = `${folder.path}/${handle.name}`;
      if (handle.kind === "directory") {
        if (!(await codec.call("isPassedOver", { folder: handle.name }))) folders.push({ path, handle });
      } else if (mayBeOurs(path)) picked.push(await pickedBy(handle, path));
    }
  }
  await open(picked, { name: top.name, handle: top });
}

/** The picker that every browser has. It gives no way to write. */
function upload(settings: { accept?: string; multiple?: boolean; webkitdirectory?: boolean }): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", ...settings });
  return new Promise((resolve, reject) => {
    input.onchange = () => resolve([...(input.files ?? [])]);
    input.oncancel = () => reject(new DOMException("Nothing was picked.", "AbortError"));
    input.click();
  });
}

export const canWrite = () => typeof showSaveFilePicker === "function";

export async function openFiles(): Promise<void> {
  if (canWrite()) {
    const types = [{ description: "Plots", accept: { "application/x-petriplot": [...EXTENSIONS] } }];
    const handles = await showOpenFilePicker({ multiple: true, types });
    return open(await Promise.all(handles.map((it) => pickedBy(it))));
  }
  const files = await upload({ multiple: true, accept: EXTENSIONS.join() });
  return open(files.map((file) => ({ path: `/${file.name}`, file })));
}

export async function openFolder(): Promise<void> {
  if (canWrite()) return openDirectory(await showDirectoryPicker({ mode: "readwrite" }));
  const files = await upload({ webkitdirectory: true });
  const picked: Picked[] = [];
  for (const file of files.filter((it) => mayBeOurs(it.name))) {
    const names = file.webkitRelativePath.split("/").slice(1);
    const passed = await Promise.all(names.map((folder) => codec.call("isPassedOver", { folder })));
    if (!passed.includes(true)) picked.push({ path: `/${names.join("/")}`, file });
  }
  return open(picked, { name: files[0]?.webkitRelativePath.split("/")[0] ?? "" });
}

export async function openTrace(): Promise<void> {
  for (const file of await upload({ accept: ".plot,.xml" })) {
    const { text, problem } = await read(`/${file.name}`, file);
    if (problem) throw new Error(problem);
    follow(file.name, text);
  }
}

export async function openDropped({ files, items }: DataTransfer): Promise<void> {
  // Both are gone after the first `await`.
  const dropped = [...files];
  const asked = [...items].filter((it) => it.kind === "file" && canWrite()).map((it) => it.getAsFileSystemHandle());
  const handles = await Promise.all(asked);
  const directory = handles.find((it) => it?.kind === "directory");
  if (directory) return openDirectory(directory as FileSystemDirectoryHandle);
  const handleOf = (at: number) => (handles[at] ?? undefined) as FileSystemFileHandle | undefined;
  return open(dropped.map((file, at) => ({ path: `/${file.name}`, file, handle: handleOf(at) })));
}
