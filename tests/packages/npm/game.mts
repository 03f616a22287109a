// A game in TypeScript, on the installed package. Each expected error must be one.

import { Petriplot, PetriplotError, type Effect, type Story } from "petriplot";

type IsAny<T> = 0 extends 1 & T ? true : false;
type Result<T> = T extends (...all: never[]) => infer R ? R : T;
type Untyped<T> = { [K in keyof T]: IsAny<Result<T[K]>> extends true ? K : never }[keyof T];
export const untyped: Record<Untyped<Story>, true> = { request: true };

function line(effect: Effect): string[] {
  // @ts-expect-error Only a line has a text.
  void effect.text;
  return effect.kind === "say" ? [`${effect.time} ${effect.speaker}: ${effect.text}`] : [];
}

const petriplot = await Petriplot.init();
const story = petriplot.parse("a.plot", 'plot a\nclock from 08:00\nchoice hail "Hail"\n  > ilse: Dobrý den.\n').start(7n);
// @ts-expect-error A choice goes by its name.
void (() => story.choose(1));
story.choose("hail");
story.advance(60);
console.log(story.takeEffects().flatMap(line).join());
try {
  story.choose("fly");
} catch (error) {
  if (error instanceof PetriplotError) console.log(error.kind);
}
