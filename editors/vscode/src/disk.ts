// The machine's files, for the core.

import { readFileSync, readdirSync, realpathSync, statSync } from "node:fs";

import type { Disk } from "./core.js";

/** No plot is larger, and a game may have XML that is. */
const MAX_BYTES = 64 << 20;

export const disk: Disk = {
  contents(path) {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is larger than 64 MiB");
    return readFileSync(path);
  },
  realPath(path) {
    // A pipe or a device could be read for ever.
    if (!statSync(path).isFile()) throw new Error("it is not a file");
    // Unlike the plain one, this gives a name the case that it has on the disk.
    return realpathSync.native(path);
  },
  // On Windows, `c:` alone is not the top of that drive.
  names: (folder) => readdirSync(`${folder}/`),
};
