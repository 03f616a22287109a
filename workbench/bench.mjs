// Times the built page in Chromium: opening, typing, and `check` beside the program on one core.
// node workbench/bench.mjs PETRIPLOT PLOT…   It needs Linux, for `taskset`. All figures are medians.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const RUNS = 3;
const [program, ...plots] = process.argv.slice(2);
const root = resolve(import.meta.dirname, "..");
const file = resolve(root, "target/petriplot.html");
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const system = await browser.newBrowserCDPSession();

/** In seconds, of all the browser's processes and their threads. */
async function browserTime() {
  const { processInfo } = await system.send("SystemInfo.getProcessInfo");
  return new Map(processInfo.map((it) => [it.id, it.cpuTime]));
}

/** The seconds that `work` takes by the clock, and of processor time. */
async function timed(work) {
  const [before, started] = [await browserTime(), Date.now()];
  await work();
  const clock = (Date.now() - started) / 1000;
  return [clock, [...(await browserTime())].reduce((sum, [id, time]) => sum + time - (before.get(id) ?? 0), 0)];
}

/** Gives a function that reads the processor time of the page's own thread, in seconds. */
async function threadClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () =>
    (await session.send("Performance.getMetrics")).metrics.find((it) => it.name === "ThreadTime").value;
}

/** Each run has a new page, with nothing cached. */
async function medians(run) {
  const runs = [];
  while (runs.length < RUNS) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    page.setDefaultTimeout(300_000);
    runs.push(await run(page));
    await page.close();
  }
  return runs[0].map((_, at) => runs.map((it) => it[at]).sort((a, b) => a - b)[RUNS >> 1]);
}

const print = (line) => process.stdout.write(`${line}\n`);

const [clock, processor, key] = await medians(async (page) => {
  const opening = await timed(async () => {
    await page.goto(pathToFileURL(file).href);
    await page.locator(".offer").first().waitFor();
  });
  const busy = await threadClock(page);
  await page.locator(".cm-content").focus();
  await page.keyboard.press("End");
  const [text, before] = [" It is windy, too.", await busy()];
  await page.keyboard.type(text, { delay: 150 });
  return [...opening, ((await busy()) - before) / text.length];
});
print(`the town can be played after ${clock.toFixed(2)} s (${processor.toFixed(2)} s of processor time)`);
print(`a key, with all that it redraws, takes ${(key * 1000).toFixed(0)} ms of the page's own thread`);

const served = {
  "/": { contentType: "text/html", body: "" },
  "/wrapper.mjs": { contentType: "text/javascript", body: readFileSync(resolve(root, "wrappers/js/petriplot.mjs")) },
  "/core.wasm": {
    body: gunzipSync(
      Uint8Array.from(globalThis.atob(/id="core">([^<]*)/.exec(readFileSync(file, "utf8"))[1]), (it) =>
        it.charCodeAt(0),
      ),
    ),
  },
};
for (const plot of plots) {
  const [native, thread, all] = await medians(async (page) => {
    const script =
      'TIMEFORMAT="%U %S"; { time taskset -c 0 "$0" check "$1" --json --no-scenarios --time-limit 10m >/dev/null 2>&1; } 2>&1 || true';
    const [user, kernel] = execFileSync("bash", ["-c", script, program, plot], { encoding: "utf8" }).split(" ");
    await page.route("**", (route) =>
      route.fulfill(served[new globalThis.URL(route.request().url()).pathname] ?? { status: 404 }),
    );
    await page.goto("http://localhost/");
    const loaded = await page.evaluateHandle(
      async ([name, text]) =>
        (await (await import("/wrapper.mjs")).Petriplot.init(await globalThis.fetch("/core.wasm"))).parse(name, text),
      [basename(plot), readFileSync(plot, "utf8")],
    );
    const busy = await threadClock(page);
    const before = await busy();
    const [, used] = await timed(() => loaded.evaluate((it) => it.check({ timeLimit: 600 }).limit));
    return [Number(user) + Number(kernel), (await busy()) - before, used];
  });
  const beside = (time) => `${time.toFixed(2)} s (${(time / native).toFixed(2)} times)`;
  print(
    `${basename(plot)}: check takes ${native.toFixed(2)} s natively, ${beside(thread)} on its thread, ${beside(all)} in all`,
  );
}
await browser.close();
