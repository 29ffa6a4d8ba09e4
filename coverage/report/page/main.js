// Shows the page that the address names.

import { Missing, catalogue, hasPart, isMeasured } from "page/data.js";
import { button, element, fill } from "page/dom.js";
import { casePage, casesPage } from "page/pages/cases.js";
import { couplingPage } from "page/pages/coupling.js";
import { evidencePage } from "page/pages/evidence.js";
import { findingPage, findingsPage } from "page/pages/findings.js";
import { gapsPage } from "page/pages/gaps.js";
import { mutantsPage } from "page/pages/mutants.js";
import { objectPage, objectsPage } from "page/pages/objects.js";
import { overviewPage } from "page/pages/overview.js";
import { requirementPage } from "page/pages/requirement.js";
import { requirementsPage } from "page/pages/requirements.js";
import { filesPage, functionPage, sourcePage } from "page/pages/source.js";
import { threadPage, threadsPage } from "page/pages/threads.js";
import { link, parseAddress } from "page/widgets/links.js";

/** @import { Page, Route } from "page/model.d.ts" */

/** @type {Map<string, (route: Route) => Page | Promise<Page>>} */
const PAGES = new Map(
  Object.entries({
    overview: overviewPage,
    threads: threadsPage,
    thread: threadPage,
    objects: objectsPage,
    object: objectPage,
    coupling: couplingPage,
    files: filesPage,
    source: sourcePage,
    function: functionPage,
    requirements: requirementsPage,
    requirement: requirementPage,
    findings: findingsPage,
    finding: findingPage,
    cases: casesPage,
    case: casePage,
    mutants: mutantsPage,
    gaps: gapsPage,
    evidence: evidencePage,
  }),
);

const hasMutants = hasPart("mutation");

const SECTIONS = {
  ...(hasMutants && { mutants: "Mutants" }),
  overview: "Overview",
  threads: "Threads",
  objects: "Objects",
  coupling: "Coupling",
  files: "Source",
  requirements: "Requirements",
  findings: "Findings",
  cases: "Test cases",
  gaps: "Not analysed",
  evidence: "Evidence",
};

const main = element("main", { tabindex: -1 });
const tabs = Object.entries(SECTIONS).map(([name, label]) => ({ name, tab: link(name, label) }));

/** How far each visited address was scrolled. @type {Map<string, number>} */
const scrolled = new Map();
let visits = 0;

async function show() {
  const visit = (visits += 1);
  main.ariaBusy = "true";
  const page = await build();
  if (visit !== visits) return;

  document.title = `${page.title} · ${catalogue.title} · threadchart`;
  for (const { name, tab } of tabs) tab.ariaCurrent = name === page.section ? "page" : null;
  fill(main, page.content);
  if (visit > 1) main.focus({ preventScroll: true });
  // Only an entry that was shown before, and is now gone back to, has a state.
  if (history.state && scrolled.has(location.href)) scrollTo(0, scrolled.get(location.href) ?? 0);
  else if (page.target) page.target.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
  history.replaceState("shown", "");
  main.ariaBusy = "false";
}

/** @returns {Promise<Page>} */
async function build() {
  const { name, route } = parseAddress(location.hash);
  try {
    const page = PAGES.get(name);
    if (!page) throw new Missing();
    return await page(route);
  } catch (error) {
    const isMissing = error instanceof Missing;
    if (!isMissing) console.error(error);
    const title = isMissing ? "No such page" : "This page cannot be shown";
    const cause = isMissing ? "The address may come from a report on other source." : `The file may be damaged: ${error}`;
    return { title, section: "", content: [element("h1", {}, title), element("p", {}, cause)] };
  }
}

if (hasMutants && !location.hash) history.replaceState(null, "", "#/mutants");
history.scrollRestoration = "manual";
document.body.classList.toggle("measured", isMeasured);
document.body.prepend(
  element(
    "header",
    {},
    button("Skip to the content", () => main.focus(), { class: "skip" }),
    element("span", { class: "brand" }, "threadchart", element("b", { title: catalogue.title }, catalogue.title)),
    element("nav", { "aria-label": "Sections" }, ...tabs.map((it) => it.tab)),
  ),
  main,
);
addEventListener("hashchange", (event) => {
  scrolled.set(event.oldURL, scrollY);
  show();
});
show();
