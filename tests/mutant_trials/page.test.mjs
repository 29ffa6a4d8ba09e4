// Uses the report that verdicts.rs has written into the working directory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, shown } from "../report/chromium.mjs";

test("the report opens at its mutants, whose counts lead to them", async (context) => {
  const browser = await launch();
  context.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));
  const click = async (locator) => {
    await locator.first().click();
    await shown(page);
  };

  await page.goto(String(pathToFileURL("mutants.html")));
  await shown(page);
  assert.match(await page.locator(".cards").innerText(), /50\.0%\s+with assertions.*25\.0%\s+without/s);
  assert.match(await page.locator("main").innerText(), /<img src=x> is lost.*earns its keep.*Overhead/s);
  assert.equal(await page.locator("main img").count(), 0);

  const count = page.locator("tr", { hasText: "earns its keep" }).locator("td.number a");
  const expected = Number(await count.first().innerText());
  await click(count);
  assert.equal(await page.locator("main tbody tr").count(), expected);
  await click(page.locator("main tbody a"));
  assert.match(await page.locator(".diff .removed").innerText(), /total - used/);
  await click(page.locator(".facts a.place"));
  assert.match(await page.locator("main").innerText(), /final class Gauge/);
  assert.deepEqual(complaints, []);
});
