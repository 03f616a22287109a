// Drives the built page, target/petriplot.html, in the Chromium that is on the path or that CHROMIUM names.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContext, type Locator, type Page, chromium } from "playwright-core";

export const PAGE = resolve("../target/petriplot.html");
/** The page is tested unoptimised, and on busy machines. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

let browser: Browser | undefined;
const faults: string[] = [];

/** A browser with empty storage. The test fails if a page in it throws, breaks its policy, or asks for anything. */
export async function newProfile(): Promise<BrowserContext> {
  const onPath = process.env.PATH?.split(delimiter).map((it) => join(it, "chromium"));
  browser ??= await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath?.find(existsSync) });
  const profile = await browser.newContext({ viewport: { width: 1280, height: 720 } });
  profile.setDefaultTimeout(PATIENCE_MS);
  profile.on("weberror", (it) => faults.push(it.error().stack ?? it.error().message));
  profile.on("console", (it) => it.type() === "error" && faults.push(it.text()));
  profile.on("request", (it) => it.isNavigationRequest() || /^(blob|data):/.test(it.url()) || faults.push(it.url()));
  return profile;
}

afterEach(async () => {
  for (const profile of browser?.contexts() ?? []) await profile.close();
  assert.deepEqual(faults.splice(0), []);
});
after(() => browser?.close());

export async function visit(profile: BrowserContext, url = pathToFileURL(PAGE).href): Promise<Page> {
  const page = await profile.newPage();
  await page.goto(url);
  return page;
}

export async function drop(page: Page, files: Record<string, string>): Promise<void> {
  await page.locator(".cm-content").waitFor();
  await page.evaluate((texts) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, files);
}

/** The workbench from disk, with these files open and their story loaded. */
export async function open(files: Record<string, string>): Promise<Page> {
  const page = await visit(await newProfile());
  await drop(page, files);
  await page.getByLabel(`The text of ${Object.keys(files)[0] ?? ""}`).waitFor();
  await page.getByRole("log").waitFor();
  return page;
}

export function button(page: Page | Locator, name: string | RegExp): Locator {
  return page.getByRole("button", { name, exact: true });
}

/** Waits until the element that `selector` finds has that text. */
export async function sees(page: Page, selector: string, hasText: string | RegExp): Promise<void> {
  await page.locator(selector).filter({ hasText }).first().waitFor();
}

/** Of the file that is shown, which must be short enough to be drawn whole. */
export function textOf(page: Page): Promise<string> {
  return page.locator(".cm-line").evaluateAll((lines) => {
    const own = (line: Element) =>
      [...line.childNodes].filter((it) => !(it instanceof Element && it.matches(".margin-note")));
    return lines
      .map((line) =>
        own(line)
          .map((it) => it.textContent)
          .join(""),
      )
      .join("\n");
  });
}

/** Puts the cursor at the end of a line, which counts from 1. */
export async function goToLine(page: Page, line: number): Promise<void> {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+Home");
  for (let at = 1; at < line; at++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
}
