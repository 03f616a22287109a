// The WebAssembly build that the VS Code extension and the workbench carry.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import process from "node:process";

/** Builds it with that Cargo feature, unless PETRIPLOT_WASM names one, and returns its path. */
export function wasmWith(feature) {
  if (process.env.PETRIPLOT_WASM) return process.env.PETRIPLOT_WASM;
  const root = resolve(import.meta.dirname, "..");
  const target = "wasm32-unknown-unknown";
  const library = ["--lib", "--crate-type=cdylib", "--no-default-features", `--features=ffi,${feature}`];
  const where = [`--target=${target}`, "--target-dir=target"];
  const linking = ["-Cstrip=symbols", `-Clink-arg=-zstack-size=${8 << 20}`];
  const options = { cwd: root, stdio: "inherit" };
  execFileSync("cargo", ["rustc", "--locked", "--release", ...library, ...where, "--", ...linking], options);
  return join(root, "target", target, "release", "petriplot.wasm");
}
