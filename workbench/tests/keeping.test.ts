// A test cannot work the system's file dialogs. So they hand over real handles from the browser's
// private file system, which a page has only if it is served.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import type { Page } from "playwright-core";

import { PAGE, button, goToLine, newProfile, open, sees, textOf, visit } from "./page";
import { INN } from "./stories";

const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(readFileSync(PAGE)));
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close());

/** Reads a file, after writing `text` to it if that is given. */
function onDisk(page: Page, name: string, text?: string): Promise<string> {
  const work = async ([name = "", text]: (string | undefined)[]) => {
    const handle = await (await navigator.storage.getDirectory()).getFileHandle(name, { create: true });
    const stream = text === undefined ? undefined : await handle.createWritable();
    await stream?.write(text ?? "");
    await stream?.close();
    return (await handle.getFile()).text();
  };
  return page.evaluate(work, [name, text]);
}

async function comment(page: Page, text: string): Promise<void> {
  await goToLine(page, 1);
  await page.keyboard.insertText(` // ${text}`);
}

/** Waits until the browser's storage holds that text. */
async function isKept(page: Page, text: string): Promise<void> {
  const kept = () =>
    new Promise<string>((resolve) => {
      const opening = indexedDB.open("petriplot-projects");
      opening.onsuccess = () => {
        const all = opening.result.transaction("projects").objectStore("projects").getAll();
        all.onsuccess = () => resolve(JSON.stringify(all.result));
      };
    });
  while (!(await page.evaluate(kept)).includes(text));
}

test("a folder's files are saved as they were written, and never over a change on disk", async () => {
  const page = await visit(await newProfile(), `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  const windows = (text: string) => text.replaceAll("\n", "\r\n");
  await onDisk(page, "inn.plot", windows(INN));
  await onDisk(page, "level.xml", "<level/>");
  await page.evaluate(() => void (window.showDirectoryPicker = () => navigator.storage.getDirectory()));
  await button(page, "Open").click();
  await button(page, "A folder…").click();
  await button(page, "inn.plot").waitFor();
  assert.equal(await button(page, "level.xml").count(), 0);

  await comment(page, "café");
  await page.keyboard.press("ControlOrMeta+s");
  await sees(page, ".toast", "Saved inn.plot");
  assert.equal(await onDisk(page, "inn.plot"), windows(INN.replace("\n", " // café\n")));

  await onDisk(page, "inn.plot", INN.replace("21:10", "21:11"));
  await sees(page, ".toast", "changed on disk");
  assert.match(await textOf(page), /21:11/);

  await comment(page, "mine");
  const theirs = await onDisk(page, "inn.plot", INN.replace("21:10", "21:12"));
  await page.keyboard.press("ControlOrMeta+s");
  await button(page, "Cancel").click();
  assert.equal(await onDisk(page, "inn.plot"), theirs);
  await button(page, "Choose which to keep…").click();
  await button(page, "Load the one on disk").click();
  await sees(page, ".cm-line", "21:12");
  await button(page, "Undo").click();
  assert.match(await textOf(page), /mine[^]*21:11/);

  await onDisk(page, "raid.plot", "plot theirs\n");
  await button(page, "New file").click();
  await page.getByLabel("Its name").fill("raid");
  await button(page, "OK").click();
  await button(page, "raid.plot •").waitFor();
  await button(page, /^Save/).click();
  await sees(page, "dialog", "raid.plot is different on disk");
  assert.equal(await onDisk(page, "raid.plot"), "plot theirs\n");
  await button(page, "Replace it with mine").click();
  await sees(page, ".toast", "Saved inn.plot, raid.plot");
  assert.equal(await onDisk(page, "raid.plot"), "plot raid\n");

  await page.evaluate(async () => (await navigator.storage.getDirectory()).removeEntry("raid.plot"));
  await button(page, "raid.plot •").waitFor();
});

test("text and play outlast a tab that crashes, and two tabs never overwrite each other", async () => {
  const page = await open({ "inn.plot": INN });
  await button(page, "Wait and see").click();
  await sees(page, "[role=log]", "knocks");
  await comment(page, "unsaved");
  await isKept(page, "unsaved");
  const crashed = page.waitForEvent("crash");
  (await page.context().newCDPSession(page)).send("Page.crash").catch(() => undefined);
  await crashed;

  const [first, second] = [await visit(page.context()), await visit(page.context())];
  for (const tab of [first, second]) await sees(tab, ".cm-line", "// unsaved");
  await sees(first, "[role=log]", "knocks");
  await comment(first, "first");
  await isKept(first, "first");
  await comment(second, "second");
  await sees(second, ".toast", "Both versions are kept");
  await isKept(second, "second");
  await first.reload();
  await sees(first, ".cm-line", "// first");

  // As in a browser that cannot write files.
  await first.evaluate(() => Reflect.deleteProperty(window, "showSaveFilePicker"));
  await button(first, "Open").click();
  await button(first, /^inn.plot unsaved/).click();
  await sees(first, ".cm-line", "// second");
  const saved = first.waitForEvent("download");
  await button(first, /^Save/).click();
  assert.equal(readFileSync(await (await saved).path(), "utf8"), INN.replace("\n", " // unsaved // second\n"));
});
