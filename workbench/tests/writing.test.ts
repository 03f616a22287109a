import assert from "node:assert/strict";
import { test } from "node:test";

import { button, goToLine, newProfile, open, sees, textOf, visit } from "./page";
import { INN } from "./stories";

test("the page opens from disk on a story that plays, fits the window, and can send nothing", async () => {
  const page = await visit(await newProfile());
  await sees(page, "[role=log]", "The county has sent you");
  await page.locator(".offer").first().waitFor();
  const { scrollWidth, scrollHeight } = await page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return { scrollWidth, scrollHeight };
  });
  assert.deepEqual([scrollWidth, scrollHeight], [1280, 720]);
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  assert.match(policy ?? "", /^default-src 'none'; script-src 'sha256-\S+' 'wasm-unsafe-eval';/);
  assert.doesNotMatch(policy ?? "", /connect-src|http|\*/);
});

test("an error is shown as it is typed, and mended by a quick fix or by completion", async () => {
  const page = await open({ "inn.plot": INN });
  await goToLine(page, 13);
  await page.keyboard.press("Backspace");
  await sees(page, ".problems", "did you mean knock?");
  await sees(page, ".cm-lintRange-error", "knoc");
  await sees(page, ".behind", "As before the errors");
  await page.keyboard.press("ControlOrMeta+.");
  await button(page, "Change to knock").click();
  await page.locator(".problems").waitFor({ state: "detached" });
  assert.equal(await textOf(page), INN);

  await goToLine(page, 12);
  for (let left = "hall".length; left > 0; left--) await page.keyboard.press("Backspace");
  await page.keyboard.type("y");
  await sees(page, ".cm-tooltip-autocomplete", "yard");
  // A list that has only just opened takes no key, so that typing is not caught out.
  await page.getByRole("option", { name: "yard" }).click();
  assert.match(await textOf(page), /\n {2}you at yard\n/);
});

test("an empty story says how to begin, Enter indents a body, and errors stop Share at once", async () => {
  const page = await open({ "new.plot": "plot untitled\n" });
  await button(page, "Timeline").click();
  await sees(page, ".first-steps", "Nothing happens yet");
  await goToLine(page, 2);
  for (const line of ["ending late: from 10:00", 'choice ask "Ask: why?"', "after nothing"]) {
    await page.keyboard.insertText(line);
    await page.keyboard.press("Enter");
  }
  assert.match(await textOf(page), /10:00\nchoice ask "Ask: why\?"\n {2}after nothing\n/);
  await sees(page, ".problems", "nothing");
  await button(page, "Share").click();
  await page.getByText("Mend the errors in the text first.").waitFor();
});

test("a rename reaches every file, and one undo takes it back in all", async () => {
  const files = { "inn.plot": INN, "inn.test.plot": 'scenario of "inn.plot"\nfires knock\n' };
  const page = await open(files);
  await goToLine(page, 13);
  await page.keyboard.press("F2");
  await page.getByLabel("A new name for knock").fill("rap");
  await page.keyboard.press("Enter");
  await button(page, "Keep saves working").click();
  await sees(page, ".cm-line", "was knock");
  await button(page, "inn.test.plot •").waitFor();

  await button(page, "Undo").click();
  await button(page, "Undo").click();
  assert.equal(await textOf(page), INN);
  await button(page, "inn.test.plot").waitFor();
  await button(page, "Redo").click();
  await button(page, "inn.test.plot •").click();
  assert.match(await textOf(page), /fires rap/);
});
