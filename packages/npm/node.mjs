// The package's entry in Node, whose `fetch` reads no files.

import { readFile } from "node:fs/promises";
import { Petriplot as Fetching } from "./petriplot.mjs";

export * from "./petriplot.mjs";

export class Petriplot extends Fetching {
  /** @param {Parameters<typeof Fetching.init>[0]} wasm */
  static init(wasm = readFile(new URL("./petriplot.wasm", import.meta.url))) {
    return super.init(wasm);
  }
}
