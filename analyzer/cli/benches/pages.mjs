// Times opening a report at each kind of page, from an empty tab until the page is painted.
// Of threads, objects, files and the like, it opens those with the largest parts.

import { readFileSync } from "node:fs";
import { addressOf, launch, shown } from "../../../tests/report/chromium.mjs";

const LISTS = ["overview", "threads", "objects", "coupling", "files", "requirements", "findings", "cases", "gaps", "evidence", "requirement/0"];
const KINDS = ["thread", "object", "source", "function", "finding", "case"];
const LARGEST = 3;

const [file] = process.argv.slice(2);
const parts = Array.from(readFileSync(file, "utf8").matchAll(/id="part-(\w+)-([\d:]+)">([^<]*)/g));
parts.sort((a, b) => b[3].length - a[3].length);
const largest = KINDS.flatMap((kind) => parts.filter((it) => it[1] === kind).slice(0, LARGEST));

const browser = await launch();
const page = await browser.newPage();
for (const path of [...LISTS, ...largest.map(([, kind, id]) => `${kind}/${id}`), "requirements?words=lock"]) {
  await page.goto("about:blank");
  const start = performance.now();
  await page.goto(addressOf(file, path));
  await shown(page);
  console.log(`  ${path.padEnd(28)} ${Math.round(performance.now() - start)} ms`);
}
await browser.close();
