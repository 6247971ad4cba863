// The list of versions: its filters, its order, and which one is open.

// Entries are drawn so many at a time.
const ENTRIES_AT_ONCE = 200;
const queue = {
  chosen: null,
  list: "flagged",
  lang: "",
  listed: [],
  links: new Map(),
  current: null,
};

const names = new Intl.Collator(undefined, { numeric: true });
const nameOf = ({ version }) => version.file ?? titleOf(version);
const ORDERS = new Map([
  ["most", (a, b) => b.own.length - a.own.length],
  ["name", (a, b) => names.compare(nameOf(a), nameOf(b))],
]);

/** A verdict does not call this: a judged version stays in its place, to be gone back to. */
function filterQueue(state, list, entries) {
  const { lang, q, kind, verdict, order } = state;
  // With a kind chosen, an entry is about its differences of that kind alone.
  const narrowed = ({ version, own }) => ({ version, own: own.filter(isOfKind(kind)) });
  const found = q ? matching(entries, q) : entries;
  const listed = (kind ? found.map(narrowed).filter(({ own }) => own.length) : [...found])
    .filter((entry) => !verdict || (verdictOnEntry(entry) || "none") === verdict)
    .sort(ORDERS.get(order) ?? (() => 0));
  Object.assign(queue, { list, lang, listed, held: entries.length });
  const kinds = byId("kind");
  fill(
    kinds,
    kinds.options[0],
    optionsOf([...data.lists[list].kinds, kind || []].flat(), kindName),
  );
  for (const name of FILTERS) if (byId(name).value !== state[name]) byId(name).value = state[name];
  queue.links.clear();
  queue.current = null;
  fill(byId("entries"));
  byId("list").scrollTop = 0;
  drawLists(state);
  drawEntries(ENTRIES_AT_ONCE);
  drawSearch(state);
  showProgress();
}

const optionsOf = (values, label) =>
  [...new Set(values)]
    .map((value) => new Option(label(value), value))
    .sort((a, b) => a.text.localeCompare(b.text));

function drawLists(state) {
  const tab = ([list, { name }]) =>
    (lengthOf(list) > 0 || ["flagged", queue.list].includes(list)) &&
    element(
      "a",
      { href: listAddress(state, list), "aria-current": list === queue.list || null },
      element("span.number", {}, integer(lengthOf(list, state.lang))),
      name,
    );
  const hadFocus = byId("lists").contains(document.activeElement);
  fill(byId("lists"), Object.entries(LISTS).map(tab));
  if (hadFocus) byId("lists").querySelector("[aria-current]")?.focus();
}

function drawEntries(count) {
  const state = addressed();
  for (const entry of queue.listed.slice(queue.links.size, count)) {
    const href = addressOf({ ...state, ...opening(entry.version) });
    queue.links.set(entry, element("a", { href, tabindex: -1 }));
    byId("entries").append(element("li", {}, drawEntry(entry)));
  }
  const more = () => drawEntries(queue.links.size + ENTRIES_AT_ONCE);
  fill(
    byId("list-end"),
    queue.links.size < queue.listed.length
      ? button("button", {}, more, "Show more")
      : shortfall(state),
    !queue.listed.length && !state.q && faint("Nothing here."),
    leftOutSentence() && faint(leftOutSentence()),
    data.order && faint(data.order),
  );
}

/** What the run has in this list, and the page does not. */
function shortfall({ lang }) {
  const column = LISTS[queue.list].counted;
  const langs = lang ? [lang] : data.filters.lang;
  const rows = data.languages.filter((row) => langs?.includes(row.lang) ?? true);
  const inRun = total(rows, (row) => row[column] ?? 0);
  const lacking = Math.max(inRun, lengthOf(queue.list, lang)) - queue.held;
  if (lacking <= 0) return null;
  const isFiltered = data.is_reviewed || Object.keys(data.filters).some((name) => name !== "lang");
  const isCut = queue.held < lengthOf(queue.list, lang);
  return faint(
    `The run has ${integer(lacking)} more than this list`,
    isFiltered ? ", with those that were judged or filtered out." : ".",
    isCut && [
      " Search for a title, or make the report with a higher ",
      element("code", {}, "--limit"),
      ".",
    ],
  );
}

function drawEntry(entry) {
  const { version, own } = entry;
  const verdict = verdictOnEntry(entry);
  const kinds = [...new Set(own.map((difference) => difference.kind))];
  const judged = own.filter(verdictOn).length;
  const size = total(own, (difference) => difference.size ?? 0);
  const amount = size
    ? counted(size, "character")
    : own.length > 1 && counted(own.length, "difference");
  const link = queue.links.get(entry);
  setAttribute(link, "data-verdict", verdict || null);
  return fill(
    link,
    element("span.title", {}, isolated(titleOf(version))),
    element("span.lang", { title: languageName(version.lang) }, version.lang),
    element(
      "span.path",
      {},
      isolated(pathOf(version)),
      !version.file && hasOtherTitle(version) && [" · ", isolated(version.title)],
    ),
    element(
      "span.summary",
      {},
      verdict &&
        element(
          "span.outcome",
          {},
          icon(verdict === "real" ? "check" : "cross"),
          VERDICTS[verdict],
        ),
      !verdict && version.change && kindTag("new", CHANGES[version.change]),
      !verdict &&
        kinds
          .slice(0, 2)
          .map((kind) => element("span.kind", { "data-kind": kind }, kindName(kind))),
      !verdict && !own.length && version.kind && kindName(version.kind),
      element("span.amount", {}, judged && !verdict ? `${judged} of ${own.length} judged` : amount),
    ),
  );
}

function showProgress() {
  const [judged, all] = [queue.listed.filter(verdictOnEntry).length, queue.listed.length];
  byId("judged").textContent = `${integer(judged)} of ${integer(all)} judged`;
  Object.assign(byId("progress"), { max: all || 1, value: judged });
}

/** The version that an address names. If it names only a document, that one's worst. */
function namedVersion(doc, { version, lang }) {
  if (version) return doc.versions.get(version);
  const ranked = [...doc.versions.values()].sort((a, b) => (b.priority ?? -1) - (a.priority ?? -1));
  return doc.versions.get(lang) ?? ranked[0];
}

/** It stops wherever it finds that a later step has begun. */
async function showQueue(state, isLatest) {
  const chosen = JSON.stringify(["list", ...FILTERS].map((name) => state[name]));
  const list = Object.hasOwn(LISTS, state.list) ? state.list : "flagged";
  const loading = state.item && Promise.all([loadDocument(state.item), loadChunk("topics")]);
  if (chosen !== queue.chosen) {
    const entries = await loadList(list, state.lang);
    if (!isLatest()) return;
    filterQueue(state, list, entries);
    queue.chosen = chosen;
  }
  byId("queue-link").href = addressOf(state);
  const [doc, topics] = (await loading) || [];
  if (!isLatest()) return;
  byId("queue-view").classList.toggle("reading", Boolean(state.item));
  // A wide window has room for a document beside the list, so it never shows none.
  if (!state.item && queue.listed.length && isShown(byId("document"))) {
    const first = queue.listed.find((entry) => !verdictOnEntry(entry)) ?? queue.listed[0];
    noteInAddress(opening(first.version));
    return showQueue(addressed(), isLatest);
  }
  const version = doc && namedVersion(doc, state);
  byId("dock").hidden = !version;
  markCurrent(version);
  if (version) openVersion(version, state, topics);
  else drawNothing(state.item ? unknownNotice(state, doc) : emptyNotice(state));
  // The next version is ready by the time that a key asks for it. If it fails, that key says so.
  const next = queue.listed[queue.listed.indexOf(queue.current) + 1];
  if (version && next) loadDocument(next.version.doc_id).catch(() => {});
}

function unknownNotice({ item, version }, doc) {
  const what = doc ? [`no ${languageName(version)} version of `] : "no document ";
  return [
    element("h2", { tabindex: -1 }, "Not in this report"),
    element("p", {}, "This report holds ", what, element("code", {}, isolated(item)), "."),
    leftOutSentence() && faint(leftOutSentence()),
  ];
}

function emptyNotice({ lang }) {
  const where = lang ? ` in ${languageName(lang)}` : "";
  if (queue.held) return element("h2", {}, "Nothing in this list matches");
  return element(
    "h2",
    {},
    queue.list === "flagged" ? `Nothing to fix${where}` : `Nothing here${where}`,
  );
}

function openVersion(version, { at, kind }, topics) {
  const isNew = version !== open.version || queue.chosen !== open.chosen;
  if (isNew) {
    if (version !== open.version) Object.assign(unfolded, { all: false, hints: false });
    // An address may name a difference that is too doubtful to be shown unasked.
    const named = version.differences.find((difference) => difference.difference_id === at);
    if (named && isHint(named)) unfolded.hints = true;
    Object.assign(open, { version, list: queue.list, kind, topics, chosen: queue.chosen });
    drawDocument();
    scrollDocument(-1e9);
  }
  const named = open.cards.find((card) => at && cardId(card) === at);
  pointAt((named ?? open.card ?? firstOpenCard())?.subject);
  if (open.card) bringIntoView(open.card);
}

/** Only one link is a stop of the Tab key; the arrows reach the others. Another language of the
 * current document may be open, and the list keeps its place meanwhile. */
function markCurrent(version) {
  const entry = queue.listed.find((own) => isSameVersion(own.version, version));
  const stop = entry ?? queue.current ?? queue.listed[0];
  const index = queue.listed.indexOf(stop);
  if (index >= queue.links.size) drawEntries(index + ENTRIES_AT_ONCE);
  for (const own of [queue.current, stop].filter(Boolean)) {
    queue.links.get(own).tabIndex = own === stop ? 0 : -1;
    setAttribute(queue.links.get(own), "aria-current", own === entry || null);
  }
  queue.current = stop;
  if (entry && isShown(byId("list"))) queue.links.get(entry).scrollIntoView({ block: "nearest" });
  byId("version-position").textContent = entry
    ? `${index + 1} of ${integer(queue.listed.length)}`
    : "";
}

/** Whether there was a version to go to. With the list alone in sight, only the focus moves. */
async function step(distance) {
  const { listed, current } = queue;
  const index = Math.max(0, Math.min(listed.indexOf(current) + distance, listed.length - 1));
  const entry = listed[index];
  const { item, version } = addressed();
  if (!entry || isSameVersion(entry.version, { doc_id: item, lang: version })) {
    notify(distance > 0 ? "That is the end of the list." : "That is the top of the list.");
    return false;
  }
  const isInList = byId("entries").contains(document.activeElement) || !isShown(byId("document"));
  const isOnButton = byId("dock").contains(document.activeElement);
  markCurrent(entry.version);
  if (isShown(byId("document")) && !(await slide(opening(entry.version)))) return false;
  // The reader may have begun a note while the version was loading.
  if (document.activeElement.matches("input")) return true;
  if (isInList) queue.links.get(entry).focus();
  else if (!isOnButton) focusDocument();
  announce(`${titleOf(entry.version)}, ${index + 1} of ${listed.length}.`);
  return true;
}

function setUpQueue() {
  const listed = Object.values(data.lists).flatMap(({ totals }) => Object.keys(totals));
  const known = data.languages
    .map(({ lang }) => lang)
    .filter((lang) => lang !== data.run.source_lang);
  byId("lang").append(...optionsOf([...listed, ...(data.filters.lang ?? known)], languageLabel));

  const choose = ({ target }) => {
    forgetReceipt();
    // A search is one step of the history, however many letters it has.
    const move = target.id === "q" && addressed().q ? slide : visit;
    move({ ...NOTHING_OPEN, [target.id]: target.value });
  };
  for (const name of FILTERS)
    byId(name).addEventListener(name === "q" ? "input" : "change", choose);
  const moves = {
    previous: () => step(-1),
    next: () => step(1),
    "previous-difference": () => stepDifference(-1),
    "next-difference": () => stepDifference(1),
  };
  for (const [id, move] of Object.entries(moves)) byId(id).addEventListener("click", byHand(move));
}
