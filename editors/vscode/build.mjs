// Builds target/petriplot.vsix. PETRIPLOT_WASM names a WebAssembly build to use in place of a new one.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = import.meta.dirname;
const root = resolve(here, "../..");
const dist = join(here, "dist");

function buildWasm() {
  const target = "wasm32-unknown-unknown";
  const library = ["--lib", "--crate-type=cdylib", "--no-default-features", "--features=ffi,lsp"];
  const where = [`--target=${target}`, "--target-dir=target"];
  const linking = ["-Cstrip=symbols", `-Clink-arg=-zstack-size=${8 << 20}`];
  const options = { cwd: root, stdio: "inherit" };
  execFileSync("cargo", ["rustc", "--locked", "--release", ...library, ...where, "--", ...linking], options);
  return join(root, "target", target, "release", "petriplot.wasm");
}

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
copyFileSync(process.env.PETRIPLOT_WASM ?? buildWasm(), join(dist, "petriplot.wasm"));
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(root, licence), join(dist, licence));

mkdirSync(join(root, "target"), { recursive: true });
await createVSIX({
  cwd: here,
  packagePath: join(root, "target", "petriplot.vsix"),
  dependencies: false,
  skipLicense: true,
  allowMissingRepository: true,
});
