// The language server's process. It speaks on standard input and output, as `petriplot lsp` does.
// Verdicts and odds are worked out in a worker, which the next key ends.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { type Message, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

import { Core, type Report } from "./core.js";
import { disk } from "./disk.js";

/** A job starts when no key has come for so long. */
const PAUSE_MS = 300;

interface Flushed {
  messages: Message[];
  /** The revision of the job that should be running. */
  wanted: number | null;
  /** Once the editor has said to exit, whether it had asked to shut down. */
  exit: boolean | null;
}

const module = new WebAssembly.Module(readFileSync(join(__dirname, "petriplot.wasm")));
const core = new Core(module, { disk });
const writer = new StreamMessageWriter(process.stdout);

let wanted: number | null = null;
let worker: Worker | undefined;
let pause: NodeJS.Timeout | undefined;
let nextFlush: NodeJS.Timeout | undefined;

function take(method: "handle" | "receive", argument: Message | Report): void {
  core.call(method, argument);
  // Keys that have come in the meantime are loaded together.
  nextFlush ??= setTimeout(flush);
}

function flush(): void {
  nextFlush = undefined;
  const flushed = core.call("flush") as Flushed;
  const sent = Promise.all(flushed.messages.map((message) => writer.write(message)));
  if (flushed.exit !== null) void sent.finally(() => process.exit(flushed.exit ? 0 : 1));
  if (flushed.wanted === wanted) return;
  wanted = flushed.wanted;
  clearTimeout(pause);
  void worker?.terminate();
  worker = undefined;
  if (wanted !== null) pause = setTimeout(startJob, PAUSE_MS, wanted);
}

function startJob(revision: number): void {
  const job = core.call("job");
  if (job === null) return;
  worker = new Worker(join(__dirname, "worker.js"), { workerData: { module, job } });
  worker.on("message", (report: Report) => {
    take("receive", report);
  });
  // If it runs out of memory, what it has found stays, and the server goes on.
  worker.on("error", (error) => {
    console.error(error);
    take("receive", { revision, notes: [], isLast: true });
  });
}

const reader = new StreamMessageReader(process.stdin);
reader.onClose(() => process.exit(0));
reader.listen((message) => {
  try {
    take("handle", message);
  } catch (error) {
    // The reader would swallow it. The editor starts a server anew that has ended.
    console.error(error);
    process.exit(1);
  }
});
