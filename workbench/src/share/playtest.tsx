// The page that a playtester gets: the story, its choices, and a way to save the play as a trace.

import { render } from "preact";

import "../shell/base.css";
import type { Memo } from "../engine/protocol";
import { Player, newSeed } from "../play/player";
import { Log, Offers, pressKey, whereabouts } from "../play/reader";
import { download } from "../project/download";
import { Dialogs, ask, attempt, pick, tell } from "../shell/dialogs";
import { recall, remember } from "../shell/preferences";
import { Words } from "../shell/words";
import type { Playtest } from "./export";
import "./playtest.css";

const data = document.getElementById("playtest")?.textContent ?? "";
const { title, story } = JSON.parse(data) as Playtest;
const player = new Player();

/** Another version of the story starts afresh. */
let checksum = 0;
for (let at = 0; at < data.length; at++) checksum = (Math.imul(checksum, 31) + data.charCodeAt(at)) | 0;
const key = `playtest ${checksum}`;

async function saveTrace(): Promise<void> {
  const label = await ask("Save your play", "A word for the author, if you like");
  if (label === undefined) return;
  const { name, text } = await player.record(false, label.trim() || undefined);
  download(name, [text]);
  tell(`Send ${name} to the author. Thank you!`);
}

async function restart(): Promise<void> {
  if (await pick("Start again?", "Save your play first, if the author is to see it.", ["Start again"])) {
    await player.send({ do: "restart", seed: newSeed() });
  }
}

function Page() {
  const [play, note] = [player.view.value, player.note.value];
  const isTold = (it: { voice: string; text: string }) => it.text !== "" && it.voice !== "director";
  const isOver = play?.status.is === "ended" || play?.status.is === "stopped";
  return (
    <main class="playtest">
      <header>
        <h1>{title}</h1>
        <button onClick={() => attempt(restart)}>Start again</button>
        <button class={isOver ? "primary" : ""} onClick={() => attempt(saveTrace)}>
          Save my play
        </button>
      </header>
      {play && <Log play={play} lines={play.lines.filter(isTold)} />}
      <p class="lines warn" role="status">
        {play?.status.is === "stopped"
          ? "A fault stops the story here. Please save your play for the author."
          : note && <Words text={note.text} />}
      </p>
      {play && !isOver && (
        <p class="muted">
          <b>{play.time}</b> {whereabouts(play)}
        </p>
      )}
      {play && <Offers player={player} play={play} togglesWills={false} />}
      <Dialogs />
    </main>
  );
}

document.title = title;
player.open(story, recall(key) as Memo | undefined);
player.memo.subscribe((memo) => memo && remember(key, memo));
addEventListener("keydown", (event) => document.querySelector("dialog") ?? pressKey(event, document.body));
render(<Page />, document.body.appendChild(document.createElement("div")));
