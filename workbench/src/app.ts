// What the views and the panels can see and do.

import { computed } from "@preact/signals";

import { applyGesture, renamePart } from "./editor/changes";
import { reveal } from "./editor/navigation";
import { Engine } from "./engine/engine";
import type { Selection } from "./engine/protocol";
import { offerWhy } from "./play/inspector";
import { player, seek } from "./play/session";
import { answers, playAnswer } from "./prove/survey";
import { ask, tell } from "./shell/dialogs";
import { hasErrors, partFor, selection, story } from "./story";

/** Most pictures are done within this time, and a new worker would have to load the plot again. */
const GRACE_MS = 500;

function painter(): <T>(request: unknown, signal?: AbortSignal) => Promise<T> {
  const engine = new Engine(GRACE_MS);
  return async <T>(request: unknown, signal?: AbortSignal) => {
    if (!story.value) throw new Error("The plot has errors.");
    return (await engine.call("picture", { story: story.value, request }, { signal })) as T;
  };
}

export const app = {
  story,
  hasErrors,
  selection,
  play: player.view,
  /** By `KIND:NAME`. */
  verdicts: computed(() => Object.fromEntries([...answers.value].map(([question, it]) => [question, it.verdict]))),

  picture: painter(),
  /** For what needs simulation, so that other pictures need not wait for it. */
  slowPicture: painter(),
  edit: applyGesture,
  rename: renamePart,
  reveal,
  ask,
  tell,

  /** Selects in all views, and shows the declaration in the text. */
  select(selected: Selection | undefined): void {
    const part = selected && partFor(selected);
    if (part) reveal(part.file, part.line, { column: part.column, takesFocus: false });
    if (selected) offerWhy(selected);
    selection.value = selected;
  },
  seek,
  playWalkthrough({ kind, name }: Selection): void {
    playAnswer(`${kind}:${name}`);
  },
};
