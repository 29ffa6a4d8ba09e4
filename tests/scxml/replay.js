// Sends events to SCXML charts in the SCION interpreter.
//
// usage: node replay.js PLAN.json
//
// The plan is an array of {chart, inputs}, the chart as text. It prints a line for each: an array
// of {states, data, outputs}, for the start and for each input.

"use strict";

const fs = require("fs");
const { promisify } = require("util");
const scxml = require("@scion-scxml/scxml");

const MOST_MICROSTEPS = 200000;

async function replay({ chart, inputs }) {
  const compiled = await promisify(scxml.documentStringToModel)("chart.scxml", chart);
  const model = await promisify((done) => compiled.prepare(done))();
  let outputs = [];
  class Recorder extends scxml.core.InterpreterScriptingContext {
    send(event) {
      outputs.push(event.name);
    }
  }
  const interpreter = new scxml.core.Statechart(model, { InterpreterScriptingContext: Recorder });
  let microsteps = 0;
  interpreter.registerListener({
    onError: (error) => {
      throw new Error(`the interpreter failed: ${JSON.stringify(error)}`);
    },
    onSmallStepBegin: () => {
      if (++microsteps > MOST_MICROSTEPS) throw new Error(`a macrostep does not end in\n${chart}`);
    },
  });
  const observe = (states) => {
    const seen = { states: states.sort(), data: interpreter.getSnapshot()[3], outputs };
    outputs = [];
    return seen;
  };
  return [observe(interpreter.start()), ...inputs.map((name) => observe(interpreter.gen({ name })))];
}

async function main() {
  for (const run of JSON.parse(fs.readFileSync(process.argv[2], "utf8"))) {
    console.log(JSON.stringify(await replay(run)));
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
