import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";

import { button, open, sees, textOf } from "./page";

const BAKERY = `plot bakery
clock from 08:00, step 5m
places home, shop: 10m apart
player you at home
container bag

person ann
  daily 08:00 home, 09:00 shop, 12:00 home  // mornings only

choice buy, once
  you with ann at shop
  from 13:00 to 14:00
  put loaf into bag

ending fed: bag has loaf
ending hungry: from 16:00
`;

const part = (page: Page, sort: string, name: string) => page.locator(`.surface .${sort}[data-name="${name}"]`).first();

/** Waits until the text has that in it, and the picture is of that text. */
async function written(page: Page, text: string | RegExp, edit: () => Promise<unknown>): Promise<void> {
  const old = await page.locator(".surface svg").elementHandle();
  await edit();
  await sees(page, ".cm-content", text);
  await page.waitForFunction((it) => !it.isConnected, old);
}

async function middle(of: Locator): Promise<[number, number]> {
  await of.scrollIntoViewIfNeeded();
  const box = await of.boundingBox();
  assert.ok(box);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

async function dragBetween(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** Where a step is on the timeline, at the height of a row. */
async function pointAt(page: Page, row: Locator, step: number): Promise<[number, number]> {
  const [, y] = await middle(row);
  const x = await page.locator(".surface svg").evaluate((it, at) => it.getBoundingClientRect().x + Number(it.dataset.left) + at * Number(it.dataset.scale), step);
  return [x, y];
}

async function add(page: Page, kind: string, title: string, name = title): Promise<void> {
  await button(page, `New ${kind}`).click();
  await page.getByLabel("What is it called?").fill(title);
  await page.keyboard.press("Enter");
  await page.locator(`.node.is-selected[data-name="${name}"]`).waitFor();
}

async function connect(page: Page, from: string, to: string, how: RegExp, text: string): Promise<void> {
  await button(page, "Fit").click();
  await written(page, text, async () => {
    await dragBetween(page, await middle(part(page, "node", from)), await middle(part(page, "node", to)));
    await page.getByRole("dialog").getByRole("button", { name: how }).click();
  });
}

test("a story is built by drawing alone, and its timing flaw is found and mended on the timeline", async () => {
  const page = await open({ "new.plot": "plot untitled\nclock from 08:00, step 1m\n" });
  await button(page, "Net").click();
  await add(page, "container", "ferry");
  await written(page, "token", () => button(page, "+ token").click());
  await add(page, "action", "sail");
  await add(page, "choice", "Go aboard", "go-aboard");
  await add(page, "ending", "across");
  await connect(page, "ferry", "sail", /takes a token/, "take from ferry");
  await connect(page, "ferry", "go-aboard", /leaves it/, "ferry is not empty");
  await connect(page, "go-aboard", "across", /only after/, "after go-aboard");

  await button(page, "Timeline").click();
  const [sail, aboard] = [part(page, "row", "sail"), part(page, "row", "go-aboard")];
  await written(page, "from 09:00 to 09:10", async () => dragBetween(page, await pointAt(page, sail, 60), await pointAt(page, sail, 70)));
  await written(page, "from 09:30 to 10:00", async () => dragBetween(page, await pointAt(page, aboard, 90), await pointAt(page, aboard, 120)));
  await sees(page, '.row[data-name="go-aboard"]', "proved never to happen");
  await written(page, "from 08:30 to 09:00", async () => dragBetween(page, await pointAt(page, aboard, 105), await pointAt(page, aboard, 45)));
  await sees(page, '.title[data-name="across"]', /in 100% of the runs/);
  await page.locator(".proved").first().waitFor({ state: "detached" });
});

test("a routine is moved by keyboard, the play is rewound on its timeline, and one undo serves both", async () => {
  const page = await open({ "bakery.plot": BAKERY });
  await button(page, "Timeline").click();
  await sees(page, '.row[data-name="buy"]', "no time suits");
  await page.getByLabel("ann arrives at 12:00").first().focus();
  await written(page, "13:30 home", async () => {
    await page.keyboard.press("Enter");
    for (let step = 0; step < 18; step++) await page.keyboard.press("Shift+ArrowRight");
    await sees(page, ".preview", "13:30");
    await page.keyboard.press("Enter");
  });
  assert.equal(await textOf(page), BAKERY.replace("12:00", "13:30"));
  await sees(page, '.row[data-name="buy"]', "can happen 13:00 to 13:2");
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), "ann arrives at 13:30");
  await written(page, "12:00 home", () => page.keyboard.press("ControlOrMeta+z"));

  await button(page, "This play").click();
  await page.locator(".offers").press("e");
  await part(page, "event", "hungry").waitFor();
  const lane = part(page, "lane", "ann");
  await dragBetween(page, await pointAt(page, lane, 60), await pointAt(page, lane, 24));
  await page.waitForFunction(() => document.querySelector<HTMLInputElement>("input[aria-label=Rewind]")?.value === "24");
});

test("on the net, parts are reached, renamed, disconnected and deleted by keyboard, and tokens move", async () => {
  const plot = `<plot name="relay" version="2">
  <container name="start"><token/></container>
  <container name="finish"/>
  <!-- the only leg -->
  <action name="run"><take from="start" age="2m"/><put into="finish"/></action>
  <ending name="won"><has in="finish"/></ending>
</plot>`;
  const page = await open({ "relay.xml": plot });
  await button(page, "Net").click();
  await page.locator(".offers").press("e");
  await part(page, "node", "finish").locator('.tokens[data-count="1"]').waitFor();
  assert.equal(await part(page, "node", "start").locator(".tokens").count(), 0);

  await page.getByLabel("The net").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await sees(page, ".cm-activeLine", 'name="run"');
  await written(page, 'name="sprint"', async () => {
    await page.keyboard.press("F2");
    await page.getByLabel("New name").fill("sprint");
    await page.keyboard.press("Enter");
  });
  await page.keyboard.press("Escape");
  await part(page, "node", "sprint").click();
  await written(page, /age="2m"\/><\/action>/, async () => {
    await page.keyboard.press("d");
    await page.getByRole("dialog").getByRole("button", { name: /→ finish/ }).press("Enter");
  });
  await written(page, /leg -->\s*<ending/, () => page.keyboard.press("Delete"));
  assert.equal(await textOf(page), plot.replace(/ {2}<action.*\n/, ""));

  await button(page, "Quest map").click();
  await page.locator(".cm-line").getByText("won").first().click();
  await page.locator('[data-view=quests] .node.is-selected[data-name="won"]').waitFor();
});
