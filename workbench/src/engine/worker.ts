// A worker with one instance of the core. Its first message is the compiled module, and the rest are calls.

import { Core } from "../../../editors/vscode/src/core";
import type { Call, Reply } from "./protocol";

const reply = (it: Reply) => postMessage(it);
let core: Core | undefined;

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Call>) => {
  try {
    if (data instanceof WebAssembly.Module) core = new Core(data, { report: (report) => reply({ report }) });
    else reply({ result: core?.call("workbench", data) });
  } catch (error) {
    // A trap, a full stack and a full memory each have a class of their own.
    const isRefusal = error instanceof Error && error.constructor === Error;
    reply(isRefusal ? { refusal: error.message } : { crash: String(error) });
  }
};
