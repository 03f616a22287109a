// A slip in a JavaScript caller gets a PetriplotError, and the story goes on.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Petriplot } from "../../wrappers/js/petriplot.mjs";

const petriplot = await Petriplot.init(new Response(readFileSync(process.argv[2])));
const fails = (call, kind, message) => assert.throws(call, { name: "PetriplotError", kind, message });

const xml = `<?xml version="1.0" encoding="windows-1250"?>
  <plot version="1"><parameter name="who"/><action name="a" times="1"><say>$who přišla</say></action></plot>`;
fails(() => petriplot.parse("a.xml", xml), "bad_plot", /a\.xml:2/);
const plot = petriplot.parse("a.xml", xml, { who: "Žofie" });
for (const seed of [-1, 0.5, 2n ** 64n, undefined]) fails(() => plot.start(seed), "bad_call", /a seed is/);
fails(() => plot.restore(""), "bad_save", /cut short/);

const story = plot.start(2n ** 64n - 1n);
plot.free();
fails(() => plot.start(0), "bad_call", /freed/);
fails(() => story.advance(), "bad_call", /NaN/);
fails(() => story.want(), "bad_call", /missing field `will`/);
fails(() => story.want("a\0"), "unknown", /no will/);
story.advance(0);
assert.equal(story.takeEffects()[1].text, "Žofie přišla");
story.free();
story.free();
fails(() => story.advance(1), "bad_call", /freed/);
