// Narrows the list of a model's mutants by status and by words, and shows it a piece at a time.

const FIRST_ROWS = 50;
const MORE_ROWS = 200;

/** @template {Element} T @param {string} selector @param {new () => T} kind @returns {T[]} */
function all(selector, kind) {
  return Array.from(document.querySelectorAll(selector)).flatMap((it) => (it instanceof kind ? [it] : []));
}

const [search] = all("#mutants input", HTMLInputElement);
const [count] = all("#mutants output", HTMLOutputElement);
const [footer] = all("#mutants .footer", HTMLElement);
const chips = all("#mutants .chips button", HTMLButtonElement);
const rows = all("#mutants tbody tr", HTMLElement).map((row) => ({
  row,
  terms: (row.dataset.terms ?? "").toLowerCase().split("|"),
  text: `${row.dataset.terms} ${row.textContent}`.toLowerCase(),
}));

/** @param {number} room */
function show(room) {
  const statuses = chips.filter((it) => it.ariaPressed === "true").map((it) => it.value);
  const query = search.value.trim().toLowerCase();
  // The whole name of an operator or a group must not find those whose names begin with it.
  const isTerm = rows.some((it) => it.terms.includes(query));
  let found = 0;
  for (const { row, terms, text } of rows) {
    const hasWords = isTerm ? terms.includes(query) : query.split(/\s+/).every((it) => text.includes(it));
    const fits = hasWords && (statuses.length === 0 || statuses.includes(row.dataset.status ?? ""));
    found += Number(fits);
    row.hidden = !fits || found > room;
  }
  count.value = `${found.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  footer.hidden = found <= room;
  footer.onclick = (event) => event.target !== footer && show(room + MORE_ROWS);
}

search.addEventListener("input", () => show(FIRST_ROWS));
for (const chip of chips) {
  chip.addEventListener("click", () => {
    chip.ariaPressed = String(chip.ariaPressed !== "true");
    show(FIRST_ROWS);
  });
}
for (const link of all("main a[href='#mutants']", HTMLAnchorElement)) {
  link.addEventListener("click", () => {
    const statuses = (link.dataset.statuses ?? "").split(" ");
    for (const chip of chips) chip.ariaPressed = String(statuses.includes(chip.value));
    search.value = link.dataset.words ?? "";
    show(FIRST_ROWS);
  });
}
for (const filters of all("#mutants .filters", HTMLElement)) filters.hidden = false;
show(FIRST_ROWS);
