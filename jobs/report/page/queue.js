// The list of documents: its filters, its order, and which one is open.

const entries = data.queue.map((row, index) => ({ ...row, detail: data.details[index] }));
const entriesById = new Map(entries.map((entry) => [entry.doc_id, entry]));
const queue = { listed: [], current: null };

const addressOf = (docId) => `#queue/${encodeURIComponent(docId)}`;

/** A document's name: a link, if the page holds that document. */
function documentLink(docId, title) {
  const name = isolated(title || docId);
  return entriesById.has(docId) ? element("a", { href: addressOf(docId) }, name) : name;
}

const flaggedLangs = (entry) =>
  (entry.detail?.versions ?? []).filter((version) => version.flagged).map(({ lang }) => lang);

function searchText(entry) {
  const titles = entry.detail?.versions.map((version) => [version.title, version.file]) ?? [];
  const findings = [entry.finding, ...(entry.detail?.differences ?? []).map((d) => d.message)];
  return (entry.searched ??= folded(
    [entry.doc_id, entry.title, ...titles.flat(), ...findings].join("\n"),
  ));
}

function comparison(order) {
  if (order === "rank") return () => 0;
  if (order !== "title") return (a, b) => (b[order] ?? -1) - (a[order] ?? -1);
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return (a, b) => compare(titleOf(a), titleOf(b));
}

/** A verdict does not call this: a judged document stays in its place, to be gone back to. */
function filterQueue() {
  const [query, lang, kind, verdict, order] = ["search", "lang", "kind", "verdict", "order"].map(
    (id) => byId(id).value,
  );
  const [role, code] = lang.split(/:(.*)/s);
  const matches = matcher(query);
  queue.listed = entries
    .filter((entry) => role !== "has" || entry.langs.includes(code))
    .filter((entry) => role !== "outlier" || entry.outlier_lang === code)
    .filter((entry) => role !== "flagged" || flaggedLangs(entry).includes(code))
    .filter((entry) => !kind || entry.kind === kind)
    .filter((entry) => !verdict || (verdictOn(entry) || "none") === verdict)
    .filter(
      (entry) => !query || matches(searchText(entry)) || matches(folded(reviewOf(entry).note)),
    )
    .sort(comparison(order));
  fill(
    byId("entries"),
    queue.listed.map((entry) => entry.link.parentNode),
  );
  byId("count").textContent = countText();
  select(queue.listed.includes(queue.current) ? queue.current : queue.listed[0]);
}

function countText() {
  const [shown, held] = [queue.listed.length, entries.length];
  if (shown < held) return `${integer(shown)} of ${counted(held, "document")}`;
  const scored = counted(data.run.scored, "scored document");
  if (Object.keys(data.filters).length) return `${integer(held)} filtered from ${scored}`;
  return held < data.run.scored ? `The first ${integer(held)} of ${scored}` : `All ${scored}`;
}

function drawEntry(entry) {
  const verdict = verdictOn(entry);
  const langs = flaggedLangs(entry).join(", ") || (entry.flagged && entry.outlier_lang);
  const about = [CHANGES[entry.change], kindName(entry.kind), langs];
  entry.link.classList.toggle("judged", Boolean(verdict));
  fill(
    entry.link,
    element("span.title", { dir: "auto" }, titleOf(entry)),
    element("span.number", {}, element("span.unseen", {}, "priority "), decimal(entry.priority)),
    element("span.faint", {}, about.filter(Boolean).join(" · ")),
    verdict && element(`span.tag.${verdict === "real" ? "alert" : "calm"}`, {}, verdict),
  );
}

/** Only the open document's link is a stop of the Tab key; the arrows reach the others. */
function select(entry) {
  if (entry === queue.current) return;
  for (const [own, isOpen] of [
    [queue.current, false],
    [entry, true],
  ]) {
    if (!own) continue;
    own.link.tabIndex = isOpen ? 0 : -1;
    setAttribute(own.link, "aria-current", isOpen || null);
  }
  queue.current = entry;
  drawDocument(entry);
  showReview();
}

/** Open a document from a link, even one that the filters hide. */
function openDocument(entry) {
  if (!queue.listed.includes(entry)) {
    for (const id of ["search", "lang", "kind", "verdict"]) byId(id).value = "";
    filterQueue();
  }
  select(entry);
  entry.link.scrollIntoView({ block: "nearest" });
}

function step(distance, preamble = "") {
  const { listed, current } = queue;
  const index = Math.max(0, Math.min(listed.indexOf(current) + distance, listed.length - 1));
  const entry = listed[index];
  if (!entry || entry === current) return announce(`${preamble}No further document.`);
  const wasIn = (id) => byId(id).contains(document.activeElement);
  const [inList, inDocument] = [wasIn("entries"), wasIn("document")];
  openDocument(entry);
  if (byId("queue-view").classList.contains("reading")) {
    history.replaceState(null, "", addressOf(entry.doc_id));
    scrollTo(0, 0);
  }
  if (inList) entry.link.focus();
  if (inDocument) focusDocument();
  // A screen reader says the name of whatever has just got the focus.
  const name = inList || inDocument ? "" : `${titleOf(entry)}, ${kindName(entry.kind)}, `;
  announce(`${preamble}${name}${index + 1} of ${listed.length}.`);
}

function showReview() {
  const { verdict, note } = queue.current ? reviewOf(queue.current) : {};
  byId("verdict-bar").hidden = !queue.current;
  byId("note").value = note ?? "";
  for (const button of byId("verdict-bar").querySelectorAll("button[value]")) {
    button.setAttribute("aria-pressed", button.value === verdict);
  }
}

/** Only what can be seen is judged: a narrow window may be showing the list alone. */
function judge(verdict) {
  if (!byId("verdict-bar").offsetParent) return;
  review(queue.current, { verdict });
  drawEntry(queue.current);
  showReview();
  showProgress();
  if (verdict) step(1, `Judged ${verdict}. `);
  else announce("Verdict taken back.");
}

function addOptions() {
  const options = (values, prefix, label) =>
    [...new Set(values)]
      .filter(Boolean)
      .map((value) => new Option(label(value), prefix + value))
      .sort((a, b) => a.text.localeCompare(b.text));
  const langs = options(
    entries.flatMap((entry) => entry.langs),
    "has:",
    languageLabel,
  );
  const outliers = options(
    entries.map((entry) => entry.outlier_lang),
    "outlier:",
    (code) => `${languageName(code)} is the outlier`,
  );
  const flagged = options(
    entries.flatMap(flaggedLangs),
    "flagged:",
    (code) => `${languageName(code)} is flagged`,
  );
  byId("lang").append(...langs);
  if (flagged.length) byId("lang").append(element("optgroup", { label: "Flagged" }, flagged));
  if (outliers.length) byId("lang").append(element("optgroup", { label: "Outlier" }, outliers));
  byId("kind").append(
    ...options(
      entries.map((entry) => entry.kind),
      "",
      kindName,
    ),
  );
}

function setUpQueue() {
  for (const entry of entries) {
    entry.link = element("a", { href: addressOf(entry.doc_id), tabindex: -1 });
    element("li", {}, entry.link);
    drawEntry(entry);
  }
  addOptions();
  filterQueue();
  select(queue.listed.find((entry) => !verdictOn(entry)) ?? queue.current);

  byId("filters").addEventListener("input", filterQueue);
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("note").addEventListener("input", ({ target }) =>
    review(queue.current, { note: target.value }),
  );
  for (const button of byId("verdict-bar").querySelectorAll("button[value]")) {
    const isPressed = () => button.getAttribute("aria-pressed") === "true";
    button.addEventListener("click", () => judge(isPressed() ? "" : button.value));
  }
  // Another tab of the same report has stored a verdict.
  addEventListener("storage", () => {
    entries.forEach(drawEntry);
    for (const choice of document.querySelectorAll(".choice")) choice.show();
    showReview();
    showProgress();
  });
}
