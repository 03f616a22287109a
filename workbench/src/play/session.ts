// The workbench's play: it follows the text and the selection, and has a clock that can run.

import { effect, signal } from "@preact/signals";

import type { Story } from "../engine/protocol";
import { opened } from "../project/project";
import { setLayout } from "../shell/layout";
import { selection, story } from "../story";
import { Player } from "./player";

const TICK_MS = 100;

export const player = new Player();
export const isRunning = signal(false);
/** In steps a second. */
export const speed = signal(10);

/** Plays a trace or a scenario up to that step, or else to its end. */
export function follow(name: string, text: string, step?: number): void {
  isRunning.value = false;
  setLayout({ panel: "play", showsPanel: true });
  void player.send({ do: "follow", name, text, step });
}

export function seek(step: number): void {
  isRunning.value = false;
  player.seek(step);
}

function runClock(): () => void {
  let [owed, isSending] = [0, false];
  const timer = setInterval(() => {
    const view = player.view.value;
    if (view?.status.is === "asking" || player.isBusy || isSending) return;
    if (view?.status.is !== "going") isRunning.value = false;
    owed += (speed.value * TICK_MS) / 1000;
    const count = Math.floor(owed);
    if (count === 0 || !isRunning.value) return;
    [owed, isSending] = [owed - count, true];
    void player.send({ do: "steps", count }).finally(() => (isSending = false));
  }, TICK_MS);
  return () => clearInterval(timer);
}

export function startPlaying(): void {
  let played: Story | undefined;
  story.subscribe((now) => {
    if (now && now.main === played?.main) player.reload(now);
    else {
      const bookmark = opened.value?.bookmark ?? {};
      isRunning.value = false;
      player.open(now, bookmark.main === now?.main ? bookmark.memo : undefined);
      if (now) bookmark.memo = undefined;
    }
    played = now;
  });
  selection.subscribe((selected) => {
    player.about = selected && [selected.kind, selected.name];
    player.refresh();
  });
  player.note.subscribe((note) => {
    if (note?.isUrgent) isRunning.value = false;
  });
  effect(() => (isRunning.value ? runClock() : undefined));
}
