// Makes the calls on standard input through WebAssembly: node main.mjs petriplot.wasm PLOT SEED.

import { readFileSync } from "node:fs";
import { Petriplot, PetriplotError } from "../../wrappers/js/petriplot.mjs";

const [wasm, file, seed] = process.argv.slice(2);
const petriplot = await Petriplot.init(readFileSync(wasm));
const load = (name) => petriplot.parse(name, readFileSync(name));
let plot = load(file);
let story = plot.start(seed);

const show = (...words) => console.log(words.flat(2).join(" "));
const ms = (seconds) => ((seconds ?? Infinity) === Infinity ? -1 : Math.round(seconds * 1000));
const pairs = (words) => Object.fromEntries(words.flatMap((name, i) => (i % 2 ? [] : [[name, words[i + 1]]])));

function goOn(restored) {
  story.free();
  story = restored;
}

const calls = {
  advance: (seconds) => story.advance(Number(seconds)),
  want: (will) => story.want(will),
  withdraw: (will) => story.withdraw(will),
  post: (event, ...rest) => story.post(event, pairs(rest)),
  fact: (fact, holds, ...rest) => story.setFact(fact, pairs(rest), holds === "true"),
  set: (name, value) => story.setVariable(name, Number(value)),
  answer: (action) => story.answer(action),
  direct: (name) => story.direct(readFileSync(name, "utf8")),
  effects() {
    for (const it of story.takeEffects()) {
      const text = it.action ?? it.text ?? it.name ?? it.ending ?? "";
      const details = it.why ? ["why", it.why] : (it.actions ?? Object.entries(it.arguments ?? {}));
      show(it.step, it.time, it.kind, `[${text}]`, it.id ?? details);
    }
  },
  status() {
    show("step", story.step, "elapsed", ms(story.elapsed), "wake", ms(story.nextWake), "notice", ms(story.nextNotice));
    show("question", story.question ?? []);
    show("ending", story.ending ?? []);
  },
  variable: (name) => show(story.variable(name)),
  tokens(container) {
    for (const it of story.tokens(container)) {
      show(it.count, it.token ?? "-", it.colour, it.state ?? "-", "age", ms(it.age), Object.entries(it.fields));
    }
  },
  wills: () => show("wills", story.availableWills()),
  why: (subject, name) => show("why", story.whyNot({ [subject]: name })),
  legal: () => show("legal", story.legal()),
  "is-legal": (event) => show(plot.eventId(event), story.isLegal(event), story.isLegal(plot.eventId(event))),
  try: (event) => story.tryEvent(event),
  notices() {
    const { preload, unload } = story.takeNotices();
    show("preload", preload);
    show("unload", unload);
  },
  save() {
    const save = story.save();
    show(save);
    goOn(plot.restore(save));
  },
  restore: (save) => goOn(plot.restore(save)),
  patch(name) {
    plot = load(name);
    const salvaged = plot.salvage(story.save());
    goOn(salvaged.story);
    show("misfits", salvaged.misfits);
    for (const { kind, name, lost, misfit } of story.adjustments()) {
      show(`adjusted ${kind} ${name} lost ${+lost} misfit ${+misfit}`);
    }
    show(`seed ${story.seed}`);
  },
  reload(name) {
    plot = load(name);
    show("misfits", story.reload(plot));
  },
  trace: () => show(story.trace().trimEnd()),
  offers() {
    for (const it of story.offers()) show(it.kind, it.name, `[${it.text}] age`, ms(it.age), "left", ms(it.time_left));
  },
  choose: (offer) => story.choose(offer),
  until: (subject, name) => show(ms(story.timeUntil({ [subject]: name }))),
  people() {
    for (const it of story.whoIsWhere()) {
      const doing = `${it.doing ?? "-"} [${it.doing_label ?? "-"}]`;
      show(it.person, `[${it.label}]`, it.place, `[${it.place_label}]`, +it.walking, doing, "left", ms(it.time_left));
    }
  },
  changes() {
    for (const it of story.takeChanges()) show(it.name, it.was, it.value, `[${it.text}]`);
  },
  text: (variable) => show(story.variableText(variable)),
  parts() {
    for (const { kind, name, label } of plot.parts()) show(kind, name, `[${label ?? "-"}] [${story.label(kind, name)}]`);
  },
  language(name) {
    if (name) story.setLanguage(name, readFileSync(name));
    else story.resetLanguage();
    show("language", story.language ?? []);
  },
  version: () => show(petriplot.version),
};

for (const line of readFileSync(0, "utf8").trimEnd().split("\n")) {
  show(">", line);
  const [call, ...words] = line.split(" ");
  try {
    (calls[call] ?? (() => show("error: no such call")))(...words);
  } catch (error) {
    if (!(error instanceof PetriplotError)) throw error;
    show(error.kind === "illegal" ? ["only", error.legal] : ["error:", error.message]);
  }
}
