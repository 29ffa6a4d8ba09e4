// Folds long tables and filters the requirements. Without scripts, the page shows every row.
"use strict";

const PAGE = 100;
const FIRST_ROWS = 25;
const FACETS = ["criterion", "kind", "status"];

const form = document.getElementById("filters");
const more = document.getElementById("more");
const rows = Array.from(document.querySelectorAll("#list tbody tr"), (element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));
let limit = PAGE;

function update() {
  const fields = form.elements;
  const words = fields.words.value.toLowerCase().split(/\s+/);
  let matches = 0;
  for (const { element, text } of rows) {
    const wanted =
      FACETS.every((facet) => ["", element.dataset[facet]].includes(fields[facet].value)) &&
      (!fields.conflicts.checked || "conflict" in element.dataset) &&
      words.every((word) => text.includes(word));
    if (wanted) matches += 1;
    element.hidden = !wanted || matches > limit;
  }
  fields.matches.value = matches + " of " + rows.length;
  more.hidden = matches <= limit;
}

for (const table of document.querySelectorAll("table.long")) {
  const all = Array.from(table.tBodies[0].rows);
  const rest = all.slice(FIRST_ROWS);
  if (rest.length < FIRST_ROWS) continue;
  const button = document.createElement("button");
  const fold = (folded) => {
    for (const row of rest) row.hidden = folded;
    button.hidden = !folded;
  };
  button.textContent = "Show all " + all.length;
  button.addEventListener("click", () => fold(false));
  table.after(button);
  fold(true);
}

for (const facet of FACETS) {
  for (const value of new Set(rows.map((row) => row.element.dataset[facet]))) {
    form.elements[facet].add(new Option(value));
  }
}

// A link to one requirement finds it, however far down the list it is.
const linked = rows.find((row) => "#" + row.element.id === location.hash);
if (linked) form.elements.words.value = linked.element.id;

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  limit = PAGE;
  update();
});
more.addEventListener("click", () => {
  limit += 5 * PAGE;
  update();
});
form.hidden = false;
update();
