// The core in a worker that can be ended at any time. The next call starts another.

import { toBytes } from "./bytes";
import type { Call, Calls, Reply } from "./protocol";

/** The WebAssembly module as the page holds it: compressed, and in base 64. */
export const packedCore = document.getElementById("core")?.textContent ?? "";

const unpacked = new Blob([toBytes(atob(packedCore))]).stream().pipeThrough(new DecompressionStream("gzip"));
const compiled = WebAssembly.compileStreaming(
  new Response(unpacked, { headers: { "Content-Type": "application/wasm" } }),
);
const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));

/** The worker is gone, and its state with it. */
export class Crash extends Error {}

interface Options<Report> {
  /** Drops a call that has not begun, and [hurries]{@link Engine.hurry} one that has. */
  signal?: AbortSignal;
  onReport?: (report: Report) => void;
}

export class Engine {
  #worker?: Worker;
  #queue: Promise<unknown> = Promise.resolve();
  #running?: { fail: (error: Error) => void; deadline?: number };

  /** A hurried call has `graceMs` to finish. A new worker is first given the `greeting`. */
  constructor(
    private readonly graceMs: number,
    private readonly greeting?: () => Call,
  ) {}

  /** Calls are made in order. Arguments that are given as a function are worked out when their turn has come. */
  call<M extends keyof Calls>(
    method: M,
    args: Calls[M][0] | (() => Calls[M][0]),
    { signal, onReport }: Options<Calls[M][2]> = {},
  ): Promise<Calls[M][1]> {
    const hurry = () => this.hurry();
    const result = this.#queue.then(async () => {
      const module = await compiled;
      signal?.throwIfAborted();
      signal?.addEventListener("abort", hurry);
      try {
        if (!this.#worker) await this.#start(module);
        const call = { method, ...(typeof args === "function" ? (args as () => object)() : args) };
        return await this.#send(call as Call, onReport as (report: unknown) => void);
      } finally {
        signal?.removeEventListener("abort", hurry);
      }
    });
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** Ends the worker, unless the call that is running finishes soon. */
  hurry(): void {
    if (this.#running) this.#running.deadline ??= window.setTimeout(() => this.stop("It took too long."), this.graceMs);
  }

  /** Ends the worker, which also frees its memory. */
  stop(why = "It was stopped."): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#running?.fail(new Crash(why));
  }

  async #start(module: WebAssembly.Module): Promise<void> {
    this.#worker = new Worker(script);
    this.#worker.postMessage(module);
    try {
      if (this.greeting) await this.#send(this.greeting());
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  #send(call: Call, onReport?: (report: unknown) => void): Promise<unknown> {
    const worker = this.#worker;
    if (!worker) return Promise.reject(new Crash("It was stopped."));
    const crash = (cause: string) => {
      if (worker === this.#worker) this.stop(`The engine ran out of memory or failed (${cause}). Your text is safe.`);
    };
    return new Promise((resolve, fail) => {
      this.#running = { fail };
      worker.onerror = (event) => crash(event.message);
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ("report" in data) onReport?.(data.report);
        else if ("result" in data) resolve(data.result);
        else if ("refusal" in data) fail(new Error(data.refusal));
        else crash(data.crash);
      };
      worker.postMessage(call);
    }).finally(() => {
      worker.onmessage = null;
      clearTimeout(this.#running?.deadline);
      this.#running = undefined;
    });
  }
}
