// Runs one job: the verdicts, odds and first firings of one version of a story.

import { parentPort, workerData } from "node:worker_threads";

import { Core } from "./core.js";

const { module, job } = workerData as { module: WebAssembly.Module; job: unknown };
new Core(module, { report: (report) => parentPort?.postMessage(report) }).call("run", job);
