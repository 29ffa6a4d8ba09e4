// Uses the page that page.rs has written into the working directory.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { addressOf, launch } from "../report/chromium.mjs";

const browser = await launch();
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
after(() => browser.close());

const complaints = [];
page.on("console", (message) => complaints.push(message.text()));
page.on("pageerror", (error) => complaints.push(String(error)));

const rows = page.locator("#mutants tbody tr:visible");

test("the mutants are narrowed by operator, status and words, and names stay text", async () => {
  await page.goto(addressOf("page.html"));
  assert.match(await page.locator(".lead").innerText(), /Score 0\.8942/);
  assert.equal(await rows.count(), 50);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal(await rows.count(), 250);

  await page.getByRole("link", { name: "FSM-TraDesStaAlt" }).click();
  assert.equal(await page.locator("#mutants output").innerText(), "63 of 405");
  await page.getByRole("button", { name: "40 live" }).click();
  assert.equal(await rows.count(), 5);
  await page.getByRole("searchbox").fill("s4 <img src=x> instead");
  assert.equal(await rows.count(), 3);

  assert.equal(await page.locator("#ranking tbody tr").count(), 15);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(complaints, []);
});
