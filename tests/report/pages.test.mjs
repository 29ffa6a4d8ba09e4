// Uses the reports that browser.rs has written into the working directory.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { addressOf, launch, shown } from "./chromium.mjs";

const ANTENNA = "</script><img src=x>antenna";
const DECODER = "<b>'decoder'</b> & co";
const MEASURED = "measured.html";
const STATIC = "static/index.html";

const json = JSON.parse(readFileSync("measured.json", "utf8"));
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
page.setDefaultTimeout(120_000);
after(() => browser.close());

const complaints = [];
page.on("console", (message) => complaints.push(message.text()));
page.on("pageerror", (error) => complaints.push(String(error)));
page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`));
page.on("request", (request) => {
  if (!request.isNavigationRequest() && !request.url().startsWith("data:")) complaints.push(`request: ${request.url()}`);
});

function scenario(name, file, path, steps) {
  test(name, async () => {
    await page.goto("about:blank");
    await page.goto(addressOf(file, path));
    await shown(page);
    await steps();
    assert.deepEqual(complaints.splice(0), []);
  });
}

async function click(locator) {
  await locator.first().click();
  await shown(page);
}

const linkTo = (name) => page.locator("main").getByRole("link", { name });
const column = (number) => page.locator(`main tbody tr > td:nth-child(${number})`).allInnerTexts();
const idsShown = async () => (await column(2)).map((it) => it.match(/r[0-9a-f]{16}/)[0]);
const idsWhere = (wanted) => json.requirements.filter(wanted).map((it) => it.id);

/** Follows links until it has seen a few pages of each kind, and gives the kinds. */
async function crawl() {
  const [seen, kinds, pending] = [new Set(), new Map(), ["#/overview"]];
  for (const hash of pending) {
    const kind = hash.split(/[/?]/)[1];
    if (seen.has(hash) || kinds.get(kind) >= 3) continue;
    seen.add(hash);
    kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
    await page.evaluate((it) => (location.hash = it), hash);
    await shown(page);
    const state = await page.evaluate(() => ({
      title: document.querySelector("h1").textContent,
      injected: document.querySelectorAll("body :is(img, i, u, svg[onload])").length,
      spills: [document.documentElement, ...document.querySelectorAll(".wide")].some((it) => it.scrollWidth > it.clientWidth),
      mute: Array.from(document.querySelectorAll(".glyph, .badge")).filter((it) => !it.textContent.trim()).length,
      links: Array.from(document.querySelectorAll("a"), (it) => it.getAttribute("href")),
    }));
    assert.doesNotMatch(state.title, /No such page|cannot be shown/, hash);
    assert.deepEqual([state.injected, state.spills, state.mute], [0, false, 0], hash);
    pending.push(...state.links);
  }
  return Array.from(kinds.keys()).sort().join(" ");
}

scenario("every kind of page opens, and markup stays text", MEASURED, "", async () => {
  const kinds = "case cases coupling evidence files finding findings gaps object objects overview requirement requirements source thread threads";
  assert.equal(await crawl(), kinds);
});

scenario("a report with no runs claims no coverage", STATIC, "", async () => {
  assert.match(await page.locator("main").innerText(), /Nothing was measured/);
  assert.match(await crawl(), /object objects overview requirement requirements source thread threads/);
  await click(page.getByRole("link", { name: "Evidence" }));
  assert.match(await page.locator(".verdict").innerText(), /no evidence of coverage/);
});

scenario("one click on the map says which threads talk to this one", MEASURED, "", async () => {
  await click(page.locator(".viewport .node[data-thread]", { hasText: "antenna" }));
  assert.equal(await page.locator("h1").innerText(), ANTENNA);
  const peers = await page.locator("section").first().locator("tbody tr").allInnerTexts();
  assert.equal(peers.length, 2);
  assert.match(peers.find((it) => it.includes(DECODER)), /receives from this one: .*frames/);
  assert.match(peers.find((it) => it.startsWith("main")), /starts this one/);
});

scenario("one click lists the hand-overs that were never tested, and says why one is excused", MEASURED, "", async () => {
  await click(linkTo("never tested"));
  const untested = idsWhere((it) => it.criterion === "all-edges-s" && ["open", "justified"].includes(it.status));
  assert.equal(untested.length, 2);
  assert.deepEqual(await idsShown(), untested);
  const excused = page.locator("tr", { has: page.locator(".badge.justified") });
  assert.match(await excused.innerText(), /Why: missing-test: Static needs the <img src=x> simulator\. \(<i>test team<\/i>\)/);
  await click(excused.getByRole("link", { name: /^r[0-9a-f]{16}$/ }));
  assert.equal(await page.locator("blockquote").innerText(), "Static needs the <img src=x> simulator.");
  await page.goBack();
  await page.getByRole("heading", { name: "Requirements", exact: true }).waitFor();
  await shown(page);
  assert.deepEqual(await idsShown(), untested);
});

scenario("requirements can be searched, filtered and sorted", MEASURED, "requirements", async () => {
  await page.getByLabel("criterion").selectOption("statement");
  await click(page.getByRole("checkbox", { name: /open/ }));
  const open = idsWhere((it) => it.criterion === "statement" && it.status === "open");
  assert.deepEqual(await idsShown(), open);
  await click(page.getByRole("button", { name: "Place" }));
  await click(page.getByRole("button", { name: "Place" }));
  await page.reload();
  await shown(page);
  assert.deepEqual(await idsShown(), open.toReversed());
  await page.getByRole("searchbox").fill("<I>STOPPED");
  await shown(page);
  assert.deepEqual(await column(4), ["Station.java:34"]);
  await page.reload();
  await shown(page);
  assert.deepEqual(await column(4), ["Station.java:34"]);
});

scenario("an address with only an id finds its requirement", MEASURED, "", async () => {
  const { id } = json.requirements.at(-1);
  await page.evaluate((it) => (location.hash = it), id);
  await shown(page);
  assert.equal(await page.locator("h1").innerText(), id);
});

scenario("source shows the status of each line, and MC/DC", MEASURED, "files", async () => {
  await click(linkTo("Station.java"));
  const lines = await page.locator(".line > code").allTextContents();
  assert.deepEqual(lines, readFileSync("<img src=x>&'src/Station.java", "utf8").trimEnd().split("\n"));
  const mark = (line) => page.getByRole("button", { name: `Line ${line},` });
  const labels = await Promise.all([19, 20, 25].map((line) => mark(line).getAttribute("aria-label")));
  assert.deepEqual(labels.map((it) => it.split(/[,:] /)[1]), ["partly covered", "open", "covered"]);
  await mark(19).press("Enter");
  await page.locator(".decision").waitFor();
  const evaluations = await page.locator(".decision tbody tr").allInnerTexts();
  const expected = ["1 false – false ✓ run <b>pass</b>", "2 true false true ○ never", "3 true true false ○ never"];
  assert.deepEqual(evaluations.map((it) => it.replace(/\s+/g, " ")), expected);
});

scenario("the matrix has each sender against the receiver", MEASURED, "objects", async () => {
  await click(linkTo("frames"));
  const cells = await page.locator(".matrix td .glyph").evaluateAll((all) => all.map((it) => it.ariaLabel));
  assert.deepEqual(cells, ["open", "justified", "covered"]);
});

scenario("coupling has the calls between classes", MEASURED, "coupling", async () => {
  await click(page.locator(".matrix").getByRole("link", { name: "1/0" }));
  assert.equal(await page.locator("h1").innerText(), "Station → Log");
  const calls = await page.locator("section").last().locator("tbody td > div").allInnerTexts();
  assert.deepEqual(calls, ["Log.note(frames.take()) Station.java:31 its statement ran", 'Log.note("<i>stopped</i>") Station.java:34 ○ open']);
});

for (const view of ["Control flow", "Statechart"]) {
  scenario(`${view}: an edge leads to its source, by keyboard, and the drawing zooms and pans`, MEASURED, "objects", async () => {
    await click(linkTo("frames"));
    await click(page.getByRole("button", { name: view }));
    const viewport = page.locator(".viewport");
    assert.equal(await viewport.locator(":is(.node, .edge):not([data-at], [data-thread], [data-object])").count(), 0);
    assert.ok((await viewport.locator(".covered").count()) > 0 && (await viewport.locator(".open").count()) > 0);

    await viewport.focus();
    const isOnSend = () => page.evaluate(() => document.activeElement.dataset.at?.endsWith(":25"));
    for (let left = await viewport.locator("[role=button]").count(); left > 0 && !(await isOnSend()); left -= 1) await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Enter");
    assert.match(await page.locator(".inspector .line.chosen").first().textContent(), /frames\.add\("<b>frame<\/b>"\)/);

    const width = async () => (await viewport.locator("> svg").boundingBox()).width;
    const before = await width();
    for (let times = 0; times < 6; times += 1) await page.keyboard.press("+");
    assert.ok((await width()) > 2 * before);
    const scrolled = () => viewport.evaluate((it) => it.scrollLeft + it.scrollTop);
    await viewport.evaluate((it) => it.scrollTo(0, 0));
    await viewport.hover();
    await page.mouse.down();
    await page.mouse.move(300, 200);
    await page.mouse.up();
    assert.ok((await scrolled()) > 0);

    await click(page.locator(".inspector").getByRole("link", { name: "Station.java:25" }));
    assert.match(await page.locator(".line.chosen").textContent(), /^25/);
  });
}

scenario("a witness and a test case are sequence diagrams", MEASURED, "", async () => {
  await click(linkTo("data-race"));
  assert.match(await page.locator(".viewport").innerText(), /antenna[^]*decoder|decoder[^]*antenna/);
  await click(page.getByRole("link", { name: "Test cases" }));
  await click(linkTo("Test case 1"));
  assert.ok((await page.locator('.viewport [data-at$=":20"]').count()) > 0);
});

scenario("the evidence page has every gap and justification, and fits on paper", MEASURED, "evidence", async () => {
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize({ width: 688, height: 1000 });
  const text = await page.locator("main").innerText();
  for (const id of idsWhere((it) => it.status !== "covered")) assert.ok(text.includes(id), id);
  for (const phrase of ["Not every threshold is met", "DO-178C, level A", "claims no compliance", "java -cp out Station # <img src=x>"]) {
    assert.ok(text.includes(phrase), phrase);
  }
  const [statement] = json.summary.filter((it) => it.criterion === "statement");
  assert.match(text, new RegExp(`statement\\s+${Math.floor(statement.coverage)}\\.\\d%\\s+${statement.covered}\\s+${statement.open}\\s`));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
