// Prints the YAML of its argument as JSON.
"use strict";

console.log(JSON.stringify(require("js-yaml").load(process.argv[2])));
