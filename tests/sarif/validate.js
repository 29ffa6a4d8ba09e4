// Prints how a SARIF log breaks the schema, and fails if it does.
// usage: node validate.js LOG
"use strict";

const fs = require("fs");
const Ajv = require("ajv");
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

const ajv = new Ajv({ schemaId: "auto", allErrors: true, format: "full" });
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));

if (!ajv.validate(schema, JSON.parse(fs.readFileSync(process.argv[2], "utf8")))) {
  console.error(ajv.errorsText(ajv.errors, { separator: "\n" }));
  process.exitCode = 1;
}
