// Prints how JSON documents break a schema, and fails if one does.
// usage: node validate.js as-shipped|strictly SCHEMA DOCUMENT…
"use strict";

const fs = require("fs");
const Ajv = require("ajv");

/** @typedef {Record<string, any>} Schema */

const [mode, schemaPath, ...documents] = process.argv.slice(2);

/** @type {(path: string) => any} */
const read = (path) => JSON.parse(fs.readFileSync(path, "utf8"));

/**
 * The same, with what it inherits through `allOf` written out.
 * @param {Schema} object
 * @returns {Schema}
 */
function flattened({ allOf = [], ...own }) {
  const bases = allOf.map((/** @type {Schema} */ it) => shipped.definitions[it.$ref.split("/").pop()]);
  /** @type {Schema[]} */
  const parts = [...bases.map(flattened), own];
  return {
    ...own,
    required: [...new Set(parts.flatMap((it) => it.required ?? []))],
    properties: Object.assign({}, ...parts.map((it) => it.properties)),
  };
}

/**
 * Makes an object refuse the keys that it does not name.
 * @type {(key: string, value: any) => any}
 */
const closed = (_key, value) =>
  value?.type === "object" ? { additionalProperties: false, ...flattened(value) } : value;

const shipped = read(schemaPath);
const schema = mode === "strictly" ? JSON.parse(JSON.stringify(shipped, closed)) : shipped;
const validate = new Ajv({ strictKeywords: true, inlineRefs: false }).compile(schema);

for (const path of documents) {
  if (!validate(read(path))) {
    for (const { dataPath, message, params } of validate.errors ?? []) {
      console.error(`${path}: ${dataPath} ${message} ${JSON.stringify(params)}`);
    }
    process.exitCode = 1;
  }
}
