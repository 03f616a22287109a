// Prints the lines, choices and whereabouts of people.xml, as People.cs does.

import { readFileSync } from "node:fs";
import { Petriplot, PetriplotError } from "../../wrappers/js/petriplot.mjs";

const [wasm, file] = process.argv.slice(2);
const petriplot = await Petriplot.init(readFileSync(wasm));
const story = petriplot.parse(file, readFileSync(file)).start(0);

const show = (...words) => console.log(words.map((it) => it ?? "-").join("|"));

function look() {
  for (const it of story.takeEffects().filter((it) => it.kind === "say")) {
    show("say", it.text, it.speaker, it.speaker_label, it.place, it.tags ?? [], it.present ?? []);
    for (const part of it.parts ?? []) show("part", part.text, part.italic, part.bold);
  }
  const you = story.whereabouts("you");
  show("you", you.place, you.walking, you.doing, you.until);
  for (const choice of story.choices()) show("choice", choice.name, choice.text);
}

function attempt(call) {
  try {
    call();
  } catch (error) {
    if (!(error instanceof PetriplotError)) throw error;
    show("error", error.message);
  }
}

look();
for (const choice of ["talk", "go-mill", "go-mill", "talk", "fly"]) {
  attempt(() => story.choose(choice));
  story.advance(59);
  look();
}
attempt(() => story.whereabouts("nobody"));
