import js from "@eslint/js";
import globals from "globals";

const page = "coverage/report/{page,templates}/**";

export default [
  { ignores: ["**/target/", "fixtures/"] },
  js.configs.recommended,
  { ignores: [page], languageOptions: { globals: globals.node } },
  { files: [page, "tests/report/**"], languageOptions: { globals: globals.browser } },
];
