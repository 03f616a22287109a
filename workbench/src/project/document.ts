// One file of the project.

import { EditorView } from "@codemirror/view";
import { computed, signal } from "@preact/signals";

import { extensionsFor } from "../editor/setup";

/** A file as it was read from the disk, or written there. */
export interface Saved {
  bytes: string;
  text: string;
  /** Whether the file has since been deleted or moved. */
  isGone?: boolean;
}

export function differs(text: string, saved?: Saved): boolean {
  return text !== saved?.text || saved.isGone === true;
}

export interface StoredDocument {
  path: string;
  text: string;
  saved?: Saved;
  /** Only some browsers have these. */
  handle?: FileSystemFileHandle;
}

export class Document {
  readonly path: string;
  readonly text = signal("");
  readonly saved = signal<Saved>();
  readonly handle = signal<FileSystemFileHandle>();
  /** Whether the file has changed on the disk, while there were changes here too. */
  readonly hasClash = signal(false);
  readonly isUnsaved = computed(() => differs(this.text.value, this.saved.value));
  #view?: EditorView;

  constructor({ path, text, saved, handle }: StoredDocument) {
    this.path = path;
    this.text.value = text;
    this.saved.value = saved;
    this.handle.value = handle;
  }

  /** The path as it is shown. */
  get name(): string {
    return this.path.slice(1);
  }

  /** It keeps the undo history while another file is shown. */
  get view(): EditorView {
    return (this.#view ??= new EditorView({ doc: this.text.peek(), extensions: extensionsFor(this) }));
  }

  get stored(): StoredDocument {
    return { path: this.path, text: this.text.value, saved: this.saved.value, handle: this.handle.value };
  }

  close(): void {
    this.#view?.destroy();
  }
}
