// Builds target/petriplot.vsix. PETRIPLOT_WASM names a WebAssembly build to use in place of a new one.

import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

import { wasmWith } from "../../tools/wasm.mjs";

const here = import.meta.dirname;
const root = resolve(here, "../..");
const dist = join(here, "dist");

rmSync(dist, { recursive: true, force: true });
await build({
  entryPoints: ["extension", "server", "worker"].map((name) => join(here, "src", `${name}.ts`)),
  outdir: dist,
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  logLevel: "warning",
});
copyFileSync(wasmWith("lsp"), join(dist, "petriplot.wasm"));
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(root, licence), join(dist, licence));

mkdirSync(join(root, "target"), { recursive: true });
await createVSIX({
  cwd: here,
  packagePath: join(root, "target", "petriplot.vsix"),
  dependencies: false,
  skipLicense: true,
  allowMissingRepository: true,
});
