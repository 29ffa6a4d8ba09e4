// Takes seeded random walks through an SCXML chart in the SCION interpreter.
//
// usage: node walk.js PLAN.json
//
// The plan is {chart, seed, walks, steps, inputs: {STATE: [[EVENT, THREAD, WEIGHT], ...]}}. The driver
// knows nothing of guards: it sends inputs of the active states until one moves the chart. It prints
// a line for each walk: an array of {input, outputs, configuration}, with the refused inputs too.

"use strict";

const fs = require("fs");
const { promisify } = require("util");
const scxml = require("@scion-scxml/scxml");

// A Lehmer generator, which gives numbers between 0 and 1.
function generator(seed) {
  let state = seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function walk(model, plan, random) {
  let outputs = [];
  class Recorder extends scxml.core.InterpreterScriptingContext {
    raise(event) {
      outputs.push(event.name);
      super.raise(event);
    }
  }
  const interpreter = new scxml.core.Statechart(model, { InterpreterScriptingContext: Recorder });
  interpreter.registerListener({
    onError: (error) => {
      throw new Error(`the interpreter failed: ${JSON.stringify(error)}`);
    },
  });
  interpreter.start();

  // Each walk favours its own inputs and threads, so that loops go on and queues fill.
  const likings = new Map();
  const liking = (name) => {
    if (!likings.has(name)) likings.set(name, 50 ** random());
    return likings.get(name);
  };
  const rank = ([event, thread, weight]) => ({
    event,
    rank: -Math.log(random()) / (weight * liking(event) * liking(thread)),
  });

  const attempts = [];
  const moves = ({ event }) => {
    outputs = [];
    const configuration = interpreter.gen({ name: event }).sort();
    attempts.push({ input: event, outputs, configuration });
    return outputs.length > 0;
  };

  for (let step = 0; step < plan.steps; step++) {
    const offered = interpreter.getConfiguration().flatMap((state) => plan.inputs[state]);
    const ranked = offered.map(rank).sort((a, b) => a.rank - b.rank);
    if (!ranked.some(moves)) break;
  }
  return attempts;
}

async function main() {
  const plan = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
  const compiled = await promisify(scxml.pathToModel)(plan.chart);
  const random = generator(plan.seed);
  for (let count = 0; count < plan.walks; count++) {
    // A prepared model keeps its data, so each walk needs its own.
    const model = await promisify((done) => compiled.prepare(done))();
    console.log(JSON.stringify(walk(model, plan, random)));
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
