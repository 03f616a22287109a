import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { button, drop, goToLine, open, sees, visit } from "./page";
import { INN } from "./stories";

test("a story is played by keys, questioned, rewound, and played again after an edit", async () => {
  const page = await open({ "inn.plot": INN });
  await goToLine(page, 12);
  await button(page, "Why not?").click();
  await sees(page, ".inspected", /Open the door.*can do nothing now.*✗.*knock.*line 13/);

  await page.keyboard.press("w");
  await sees(page, ".offer", "Open the door");
  await page.keyboard.press("1");
  await sees(page, "[role=log]", "The end: company");

  await page.getByRole("slider", { name: "Rewind" }).fill("5");
  await sees(page, "[role=log]", "Nothing has happened yet");
  await page.keyboard.press("End");
  await sees(page, "[role=log]", "The end: company");

  await goToLine(page, 8);
  await page.keyboard.press("Shift+ArrowLeft");
  await page.keyboard.type("2");
  await sees(page, ".note", "First difference");
  await sees(page, "[role=log]", /21:12Someone knocks/);
});

test("verdicts follow the text, and a walkthrough, a bar and a flaw each play", async () => {
  const page = await open({ "inn.plot": INN });
  await sees(page, ".margin-note", "can fire from 21:10");
  await button(page, /Proved sound/).click();
  await button(page, "Play the walkthrough: company").click();
  await sees(page, "[role=log]", "The end: company");

  await button(page, "Prove and count").click();
  await page.getByLabel("Odds for").selectOption("idle");
  await button(page, "Play one of the 100% of plays: alone").click();
  await sees(page, "[role=log]", "The end: alone");

  await goToLine(page, 8);
  await page.keyboard.insertText("\n  from 21:28");
  await goToLine(page, 21);
  await page.keyboard.insertText("never outside: you at yard");
  await button(page, /2 flaws/).click();
  await sees(page, ".finding", /company.*unattainable.*line \d/);
  await sees(page, ".finding", /never outside.*broken/);
  await button(page, "Play the flaw: never outside").click();
  await sees(page, ".here", "yard");
});

test("what is said of every play is worded as a claim, whether it holds or not", async () => {
  const page = await open({
    "trap.plot": `plot trap
choice leave, once
  before fall
choice fall, once
  before leave
ending out: after leave
never early: after leave, before leave
possible out: before fall
`,
  });
  await button(page, "Prove and count").click();
  await sees(page, ".finding", /✓never early/);
  await sees(page, ".finding", /✓possible out/);
  await sees(page, ".finding", /✗No dead end.*broken/);
});

test("an episode that can get stuck is listed with the flaws", async () => {
  const page = await open({
    "main.plot": 'plot main\nepisode raid, file "raid.plot"\nending late: from 01:00\n',
    "raid.plot": "plot\nchoice win, once\n  before fall\nchoice fall, once\nending won: after win\n",
  });
  await button(page, /1 flaw/).click();
  await button(page, "Play the flaw: episode raid can end").waitFor();
});

test("a playtester plays an exported page, and the author watches the trace; markup stays text", async () => {
  const markup = "</script><img src=x onerror=alert(1)><!--<script>&amp;";
  const marked = INN.replace("plot inn", `plot inn "${markup}"`)
    .replace("Open the door", markup)
    .replace("Someone", markup)
    .replace("place hall", `place hall "${markup}"`)
    .replace("ending company", `ending company "${markup}"`)
    .replace("action knock", `action knock "${markup}"`);
  const page = await open({ "inn.plot": marked });
  await button(page, "Share").click();
  const exported = page.waitForEvent("download");
  await button(page, "Download the page").click();
  const path = `${await (await exported).path()}.html`;
  await (await exported).saveAs(path);

  const tester = await visit(page.context(), pathToFileURL(path).href);
  await button(tester, "Wait and see").click();
  await sees(tester, "[role=log]", `${markup} knocks.`);
  await tester.reload();
  await button(tester, markup).click();
  await sees(tester, "[role=log]", `The end: ${markup}`);
  assert.equal(await tester.title(), markup);
  await button(tester, "Save my play").click();
  await tester.getByLabel("A word for the author").fill(markup);
  const saved = tester.waitForEvent("download");
  await button(tester, "OK").click();
  assert.equal((await saved).suggestedFilename(), "inn-company.trace.plot");

  await drop(page, { "inn-company.trace.plot": readFileSync(await (await saved).path(), "utf8") });
  await sees(page, "[role=log]", `The end: ${markup}`);
  await sees(page, ".note", markup);
  await button(page, "Prove and count").click();
  await sees(page, ".finding", markup);
  for (const view of ["Quest map", "Net"]) {
    await button(page, view).click();
    await sees(page, ".picture svg", "<img");
    assert.equal(await page.locator("img[src=x]").count(), 0);
  }
  assert.equal(await tester.locator("img").count(), 0);
});

test("a plot that fires for ever can be stopped, and a worker that dies takes nothing with it", async () => {
  const page = await open({ "mill.plot": "plot mill\ncontainer sacks\naction grind\n  put into sacks\n  > Flour.\n" });
  await button(page, "To the end").click();
  await sees(page, "[role=log]", "earlier lines are not shown");
  await goToLine(page, 5);
  await page.keyboard.type(" More.");
  await button(page, "Restart").click();
  await sees(page, ".clock", /^00:0[01]/);
  await button(page, "One step").click();
  await sees(page, "[role=log]", /00:01Flour. More.grind$/);

  // This is how the core fails when it gets no more memory.
  const starve = () => {
    JSON.stringify = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  };
  await Promise.allSettled(page.workers().map((it) => it.evaluate(starve)));
  await button(page, "One step").click();
  await sees(page, ".note", "Your text is safe");
  await goToLine(page, 5);
  await page.keyboard.type(" Again.");
  await sees(page, "[role=log]", /00:01Flour. More. Again.grind$/);
});
