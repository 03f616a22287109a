// Share: writes a page on which a playtester plays the story.

import { packedCore } from "../engine/engine";
import type { Story } from "../engine/protocol";
import { download } from "../project/download";
import { pick } from "../shell/dialogs";
import { hasErrors, outline, story } from "../story";

export interface Playtest {
  title: string;
  story: Story;
}

export async function share(): Promise<void> {
  if (hasErrors.value || !story.value || !outline.value) throw new Error("Mend the errors in the text first.");
  const playtest: Playtest = { title: outline.value.title, story: story.value };
  const text =
    "The page plays the story in any browser, with no hints and no debugger. The playtester saves a trace of the play " +
    "and sends it to you. Drop that here to watch it.\n\nThe story's files are inside the page, comments and all.";
  if (!(await pick("Share with a playtester", text, ["Download the page"]))) return;
  // With no `<`, nothing in the story can end its element.
  const json = JSON.stringify(playtest).replaceAll("<", "\\u003c");
  const data = (id: string, contents: string) => `<script type="text/plain" id="${id}">${contents}</script>`;
  const name = playtest.story.main.replace(/.*\/|\.[^.]*$/g, "");
  download(`${name}-playtest.html`, [
    PLAYTEST_PAGE[0],
    data("core", packedCore),
    data("playtest", json),
    PLAYTEST_PAGE[1],
  ]);
}
