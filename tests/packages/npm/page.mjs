// Serves the present folder, and prints what game.mjs logs in Chromium, with no bundler.

import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";

const manifest = JSON.parse(readFileSync("node_modules/petriplot/package.json", "utf8"));
const imports = { petriplot: `./node_modules/petriplot/${manifest.exports["."].default}` };
const page = `<script type="importmap">${JSON.stringify({ imports })}</script>
<script type="module">
  const lines = [];
  console.log = (line) => lines.push(line);
  await import("./game.mjs").catch(console.log);
  fetch("/lines", { method: "POST", body: lines.join("\\n") + "\\n" });
</script>`;

const server = createServer((request, response) => {
  const file = `.${request.url}`;
  if (request.method === "POST") {
    request.on("end", () => { response.end(); browser.kill(); }).pipe(process.stdout);
  } else if (file === "./") {
    response.setHeader("content-type", "text/html").end(page);
  } else if (existsSync(file)) {
    response.setHeader("content-type", file.endsWith(".mjs") ? "text/javascript" : "application/wasm").end(readFileSync(file));
  } else {
    response.writeHead(404).end();
  }
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

const flags = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--user-data-dir=profile",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];
const url = `http://127.0.0.1:${server.address().port}/`;
const browser = execFile("chromium", [...flags, url], { timeout: 120_000 }, () => server.close().closeAllConnections());
