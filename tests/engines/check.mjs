// The WebAssembly build proves a plot as the program does: check.mjs WASM PLOT PROGRAMS_REPORT.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Petriplot } from "../../wrappers/js/petriplot.mjs";

const [wasm, source, expected] = process.argv.slice(2).map((path) => readFileSync(path));
const plot = (await Petriplot.init(wasm)).parse(process.argv[3], source);

const report = plot.check({ timeLimit: 600 });
assert.equal(report.limit, null);
assert.deepEqual(report, JSON.parse(expected));

assert.equal(plot.check({ only: "dead-end", timeLimit: 0.001 }).limit, "time");
assert.throws(() => plot.check({ only: "ending:no such" }), { kind: "bad_call", message: /no ending/ });
