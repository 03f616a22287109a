// An effect starts an ink dialogue, and its result comes back as a will.
//   npm install && node main.mjs path/to/petriplot.wasm

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Compiler } from "inkjs/full";
import { Petriplot } from "../../wrappers/js/petriplot.mjs";

const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const petriplot = await Petriplot.init(readFileSync(process.argv[2]));
const story = petriplot.parse("gate.xml", read("gate.xml")).start(7);
const ink = new Compiler(read("gate.ink")).Compile();
const input = createInterface({ input: process.stdin });
const typed = input[Symbol.asyncIterator]();

async function choose(choices) {
  choices.forEach(({ text }, index) => console.log(`  ${index + 1}. ${text}`));
  for (;;) {
    const { value, done } = await typed.next();
    if (done) process.exit();
    if (choices[value - 1]) return value - 1;
    console.log(`Type a number from 1 to ${choices.length}.`);
  }
}

async function talk(knot) {
  ink.variablesState.gold = story.variable("gold");
  ink.ChoosePathString(knot);
  for (;;) {
    while (ink.canContinue) {
      process.stdout.write(ink.Continue());
      for (const [key, will] of ink.currentTags.map((tag) => tag.split(/:\s*/))) {
        if (key === "will") story.want(will);
      }
    }
    if (ink.currentChoices.length === 0) return;
    ink.ChooseChoiceIndex(await choose(ink.currentChoices));
  }
}

while (story.ending === null) {
  story.advance(story.nextWake);
  for (const effect of story.takeEffects()) {
    if (effect.kind === "say") console.log(`${effect.time}  ${effect.text}`);
    if (effect.kind === "do" && effect.name === "dialogue") await talk(effect.arguments.knot);
  }
}
console.log(`The end: ${story.ending}, with ${story.variable("gold")} gold.`);
input.close();
