// Verdicts and odds, which are worked out after each edit in a worker that the next edit ends.

import { batch, computed, effect, signal } from "@preact/signals";

import { addToMargin } from "../editor/language";
import { Engine } from "../engine/engine";
import type { Answer, Bar, Discovery, Odds, Outline, Story } from "../engine/protocol";
import { messageOf } from "../latest";
import { follow } from "../play/session";
import { attempt, hush, tell } from "../shell/dialogs";
import { outline, story } from "../story";

/** A survey starts when no edit has come for so long. */
const PAUSE_MS = 300;
/** What comes in is shown so often. */
const FRAME_MS = 100;

export const answers = signal<ReadonlyMap<string, Answer>>(new Map());
export const odds = signal<Odds>();
/** Why some verdicts or the odds are missing. */
export const failure = signal<string>();
export const isSurveying = signal(false);
/** For the verdicts after an edit. With 0 there are none. */
export const seconds = signal(30);
export const preferredPlayer = signal("explorer");
export const simulatedPlayer = computed(() =>
  outline.value?.players.includes(preferredPlayer.value) ? preferredPlayer.value : "explorer",
);

function survey(text: Story, about: Outline, player: string, limit: number): () => void {
  const engine = new Engine(0);
  const stopping = new AbortController();
  const found: Discovery[] = [];
  const show = () => {
    if (found.length === 0 || stopping.signal.aborted) return;
    batch(() => {
      const known = new Map(answers.value);
      for (const it of found.splice(0)) {
        if (it.margin) addToMargin(about, it.margin);
        if (it.answer) known.set(it.answer.question, it.answer);
        odds.value = it.odds ?? odds.value;
        failure.value = it.failure ?? it.noOdds ?? failure.value;
      }
      answers.value = known;
    });
  };
  const frames = setInterval(show, FRAME_MS);
  const pause = setTimeout(() => {
    const args = { story: text, revision: about.revision, player, seconds: limit };
    void engine
      .call("prove", args, { signal: stopping.signal, onReport: (it) => found.push(it) })
      .catch((error: unknown) => found.push({ failure: messageOf(error) }))
      .finally(() => {
        if (stopping.signal.aborted) return;
        show();
        stop();
        isSurveying.value = false;
      });
  }, PAUSE_MS);
  const stop = () => {
    stopping.abort();
    engine.stop();
    clearTimeout(pause);
    clearInterval(frames);
  };
  return stop;
}

export function startSurveying(): void {
  effect(() => {
    const [text, about, limit] = [story.value, outline.value, seconds.value];
    answers.value = new Map();
    odds.value = failure.value = undefined;
    isSurveying.value = text !== undefined && limit > 0;
    return text && about && limit > 0 ? survey(text, about, simulatedPlayer.value, limit) : undefined;
  });
}

const finder = new Engine(0);
let finding = new AbortController();

/** Plays the trace that `find` gives, unless another is asked for or the story changes first. */
function playFound(name: string, find: (story: Story, signal: AbortSignal) => Promise<string>): void {
  const text = story.value;
  if (!text) return;
  finding.abort();
  const { signal } = (finding = new AbortController());
  const slow = setTimeout(() => tell("Looking for that play…"), 500);
  attempt(async () => {
    try {
      const trace = await find(text, signal);
      if (!signal.aborted && text === story.value) follow(name, trace);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      clearTimeout(slow);
      hush();
      if (!signal.aborted) finder.stop();
    }
  });
}

/** A play into a dead end stops just after its point of no return. */
export function playAnswer(question: string): void {
  const { trace, noReturn } = answers.value.get(question) ?? {};
  if (trace) follow(question, trace, noReturn ? noReturn.step + 1 : undefined);
  else
    playFound(question, (text, signal) =>
      finder.call("walkthrough", { story: text, question, seconds: seconds.value || 30 }, { signal }),
    );
}

export function playBar({ seed }: Bar, player: string): void {
  if (seed) playFound(player, (text, signal) => finder.call("sample", { story: text, player, seed }, { signal }));
}
