// A plot of several files loads from memory.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Petriplot } from "../../wrappers/js/petriplot.mjs";

const petriplot = await Petriplot.init(readFileSync(process.argv[2]));
const town = { "story/town.xml": "<plot version='1'><episode name='fair' file='parts/fair.xml'/></plot>" };
const fair = { "story/parts/fair.xml": "<plot version='1'><variable name='stalls' max='9' initial='4'/></plot>" };

assert.throws(() => petriplot.load("story/town.xml", town), { kind: "bad_plot", message: /parts\/fair\.xml/ });
assert.equal(petriplot.load("story/town.xml", { ...town, ...fair }).start(0).variable("fair.stalls"), 4);
