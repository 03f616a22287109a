// The WebAssembly build of the language server, and of the workbench, which shares this file.
// `src/ffi/editor.rs` is the other side.

/** The files that are not open in the editor. Each function throws if it cannot answer. */
export interface Disk {
  contents(path: string): Uint8Array;
  realPath(path: string): string;
  names(folder: string): string[];
}

/** What a job has found. Only the core knows what is in the notes. */
export interface Report {
  revision: number;
  notes: unknown[];
  isLast: boolean;
}

export interface Host {
  disk?: Disk;
  report?: (report: Report) => void;
}

interface Exports {
  memory: WebAssembly.Memory;
  petriplot_allocate(length: number): number;
  petriplot_release(start: number, length: number): void;
  petriplot_editor(method: number, argument: number, result: number): number;
  petriplot_error(): number;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Core {
  readonly #exports: Exports;
  #answer: Uint8Array = new Uint8Array();

  constructor(module: WebAssembly.Module, { disk, report }: Host) {
    const petriplot = {
      now: () => performance.now(),
      report: (json: number) => report?.(JSON.parse(this.#text(json)) as Report),
      query: (query: number, path: number) => {
        try {
          this.#answer = ask(disk, query, this.#text(path));
          return 1;
        } catch (error) {
          this.#answer = encoder.encode(error instanceof Error ? error.message : String(error));
          return 0;
        }
      },
      answer_length: () => this.#answer.length,
      copy_answer: (start: number) => {
        this.#memory(start).set(this.#answer);
      },
    };
    this.#exports = new WebAssembly.Instance(module, { petriplot }).exports as unknown as Exports;
  }

  /** After a `WebAssembly.RuntimeError`, the core is of no more use. */
  call(method: "handle" | "receive" | "flush" | "job" | "run" | "workbench", argument: unknown = null): unknown {
    // One block holds the result's address, the method and the argument.
    const bytes = encoder.encode(`\0\0\0\0${method}\0${JSON.stringify(argument)}\0`);
    const start = this.#exports.petriplot_allocate(bytes.length) >>> 0;
    if (start === 0) throw new RangeError("petriplot is out of memory");
    this.#memory(start).set(bytes);
    const status = this.#exports.petriplot_editor(start + 4, start + 5 + method.length, start);
    const result = new DataView(this.#exports.memory.buffer).getUint32(start, true);
    this.#exports.petriplot_release(start, bytes.length);
    if (status !== 0) throw new Error(this.#text(this.#exports.petriplot_error()));
    return JSON.parse(this.#text(result));
  }

  #memory(start: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0);
  }

  #text(start: number): string {
    const memory = this.#memory(start);
    return decoder.decode(memory.subarray(0, memory.indexOf(0)));
  }
}

/** By the numbers of `Query`. */
function ask(disk: Disk | undefined, query: number, path: string): Uint8Array {
  if (!disk) throw new Error("there is no disk");
  if (query === 0) return disk.contents(path);
  return encoder.encode(query === 1 ? disk.realPath(path) : disk.names(path).join("/"));
}
