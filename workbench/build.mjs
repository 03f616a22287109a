// Builds target/petriplot.html. PETRIPLOT_WASM names a WebAssembly build to use in place of a new one.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

import { wasmWith } from "../tools/wasm.mjs";

const here = import.meta.dirname;
const root = resolve(here, "..");
const SLOT = "<!--data-->";

/** The script and the style sheet of an entry point. `constants` are declared in src/built.d.ts. */
async function bundle(entry, constants = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [join(here, "src", entry)],
    outdir: "unwritten",
    write: false,
    bundle: true,
    metafile: true,
    absWorkingDir: here,
    minify: true,
    target: "es2022",
    define: Object.fromEntries(Object.entries(constants).map(([name, it]) => [name, JSON.stringify(it)])),
    logLevel: "warning",
  });
  const [script, style] = [".js", ".css"].map((end) => outputFiles.find((it) => it.path.endsWith(end))?.text);
  // Within a script, this would change how HTML looks for its end.
  return { script: script.replaceAll("<!--", "\\x3C!--"), style, licences: licences(Object.keys(metafile.inputs)) };
}

/** Of the packages that these files are from, since each asks to have its licence passed on. */
function licences(paths) {
  const folders = new Set(paths.flatMap((it) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(it)?.[0] ?? []));
  const notice = (folder) => {
    const file = readdirSync(resolve(here, folder)).find((it) => /^licen[cs]e/i.test(it));
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(resolve(here, folder, file), "utf8")}`;
  };
  const own = `petriplot\n\n${readFileSync(join(root, "LICENSE-MIT"), "utf8")}`;
  return [own, ...[...folders].sort().map(notice)].join("\n\n");
}

/** The page before and after its data. It may run its own script, and load or send nothing. */
function page({ script, style, licences }) {
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const icon = readFileSync(join(here, "src/icon.svg")).toString("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>petriplot</title>
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<style>${style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
${SLOT}
<script>${script}</script>
<script type="text/plain" id="licences">
${licences}</script>
</html>
`.split(SLOT);
}

/** The text of a plot in `plots`, or of all those in a folder there, by path. */
function example(name) {
  const read = (path) => readFileSync(join(root, "plots", path), "utf8").replaceAll("\r\n", "\n");
  if (name.includes(".")) return { [`/${name}`]: read(name) };
  const paths = readdirSync(join(root, "plots", name), { recursive: true }).filter((it) => it.includes("."));
  return Object.fromEntries(paths.sort().map((it) => [`/${it.replaceAll("\\", "/")}`, read(join(name, it))]));
}

const WORKER = (await bundle("engine/worker.ts")).script;
const PLAYTEST_PAGE = page(await bundle("share/playtest.tsx", { WORKER }));
const names = ["saltby.plot", "starter.plot", "pub.xml", "valley", "cloak.pnfg"];
const EXAMPLE_FILES = Object.fromEntries(names.map((name) => [name, example(name)]));
const [before, after] = page(await bundle("main.tsx", { WORKER, PLAYTEST_PAGE, EXAMPLE_FILES }));
const core = gzipSync(readFileSync(wasmWith("workbench"))).toString("base64");

mkdirSync(join(root, "target"), { recursive: true });
writeFileSync(
  join(root, "target/petriplot.html"),
  `${before}<script type="text/plain" id="core">${core}</script>${after}`,
);
