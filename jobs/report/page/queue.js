// The list of versions: its filters, its order, and which one is open.

// Entries are drawn so many at a time.
const ENTRIES_AT_ONCE = 200;
const queue = { chosen: null, list: "flagged", listed: [], links: new Map(), current: null };

function searchText({ version }) {
  const { doc, doc_id, title, differences } = version;
  const texts = [doc_id, doc.title, title, pathOf(version), ...differences.flatMap((d) => [d.message, d.recurrence_id])];
  version.searched ??= folded(texts.join("\n"));
  const notes = [version, ...differences].map((subject) => reviewOf(subject).note);
  return version.searched + folded(notes.join("\n"));
}

const names = new Intl.Collator(undefined, { numeric: true });
const nameOf = ({ version }) => (version.file || version.isAbsent ? pathOf : titleOf)(version);
const ORDERS = new Map([
  ["most", (a, b) => b.own.length - a.own.length],
  ["name", (a, b) => names.compare(nameOf(a), nameOf(b))],
]);

/** A verdict does not call this: a judged version stays in its place, to be gone back to. */
function filterQueue(state) {
  const { lang, q, kind, verdict, order } = state;
  const matches = matcher(q);
  queue.list = Object.hasOwn(LISTS, state.list) ? state.list : "flagged";
  queue.listed = entriesIn(queue.list, lang)
    .filter(({ own }) => !kind || own.some(isOfKind(kind)))
    .filter((entry) => !verdict || (verdictOnEntry(entry) || "none") === verdict)
    .filter((entry) => !q || matches(searchText(entry)))
    .sort(ORDERS.get(order) ?? (() => 0));
  for (const name of FILTERS) if (byId(name).value !== state[name]) byId(name).value = state[name];
  queue.links.clear();
  queue.current = null;
  fill(byId("entries"));
  byId("list").scrollTop = 0;
  drawLists(state);
  drawEntries(ENTRIES_AT_ONCE);
  showProgress();
}

function drawLists(state) {
  const tab = ([list, { name, entries }]) =>
    (entries.length > 0 || ["flagged", queue.list].includes(list)) &&
    element(
      "a",
      {
        href: addressOf({
          ...state,
          ...NOTHING_OPEN,
          kind: "",
          list: list === "flagged" ? "" : list,
        }),
        "aria-current": list === queue.list || null,
      },
      element("span.number", {}, integer(entriesIn(list, state.lang).length)),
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
    data.order && faint(data.order),
  );
}

/** What the run has in this list, and the page does not. */
function shortfall({ lang }) {
  const column = LISTS[queue.list].counted;
  const langs = lang ? [lang] : data.filters.lang;
  const rows = data.languages.filter((row) => langs?.includes(row.lang) ?? true);
  const lacking = total(rows, (row) => row[column] ?? 0) - entriesIn(queue.list, lang).length;
  if (lacking <= 0) return null;
  const isFiltered = data.is_reviewed || Object.keys(data.filters).some((name) => name !== "lang");
  const option = element(
    "code",
    {},
    langs?.length === 1 && !data.filters.lang ? `--lang ${lang}` : "--limit",
  );
  const advice = isFiltered ? "judged, filtered out or past " : "for those, make it again with ";
  return faint(`The run has ${integer(lacking)} more than this page: `, advice, option, ".");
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
    element("span.path", {}, isolated(pathOf(version))),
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
      !verdict && !own.length && kindName(version.kind),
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
function namedVersion({ item, version, lang }) {
  const own = documents.get(item)?.versions ?? new Map();
  if (version) return own.get(version);
  const ranked = [...own.values()].sort((a, b) => (b.priority ?? -1) - (a.priority ?? -1));
  return own.get(lang) ?? ranked[0];
}

function showQueue(state) {
  const chosen = JSON.stringify(["list", ...FILTERS].map((name) => state[name]));
  if (chosen !== queue.chosen) filterQueue(state);
  queue.chosen = chosen;
  byId("queue-link").href = addressOf(state);
  byId("queue-view").classList.toggle("reading", Boolean(state.item));
  const first = queue.listed.find((entry) => !verdictOnEntry(entry)) ?? queue.listed[0];
  // A wide window has room for a document beside the list, so it never shows none.
  if (!state.item && first && isShown(byId("document"))) return slide(opening(first.version));
  const version = state.item && namedVersion(state);
  if (version) openVersion(version, state.at);
  else if (state.item) drawNothing(unknownNotice(state));
  else drawNothing(emptyNotice(state));
  markCurrent(version);
  byId("dock").hidden = !version;
  if (!first && !byId("list-end").hasChildNodes()) fill(byId("list-end"), faint("Nothing here."));
}

function unknownNotice({ item, version }) {
  const what = documents.has(item) ? [`no ${languageName(version)} version of `] : "no document ";
  return [
    element("h2", { tabindex: -1 }, "Not in this report"),
    element("p", {}, "This page holds ", what, element("code", {}, isolated(item)), "."),
    faint("If the run has it, ", element("code", {}, "polydrift explain"), " shows it."),
  ];
}

function emptyNotice({ lang }) {
  const where = lang ? ` in ${languageName(lang)}` : "";
  if (entriesIn(queue.list, lang).length) return element("h2", {}, "Nothing matches these filters");
  return element(
    "h2",
    {},
    queue.list === "flagged" ? `Nothing to fix${where}` : `Nothing here${where}`,
  );
}

function openVersion(version, at) {
  const isNew = version !== open.version || queue.list !== open.list;
  if (isNew) {
    drawDocument(version, queue.list);
    scrollDocument(-1e9);
  }
  byId("back").replaceWith(backLink());
  const named = open.cards.find((card) => at && cardId(card) === at);
  pointAt((named ?? (isNew ? firstOpenCard() : open.card))?.subject);
  if (isNew && open.card && open.card !== open.cards[0]) bringIntoView(open.card);
}

/** Only one link is a stop of the Tab key; the arrows reach the others. Another language of the
 * current document may be open, and the list keeps its place meanwhile. */
function markCurrent(version) {
  const entry = queue.listed.find((own) => own.version === version);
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
function step(distance) {
  const { listed, current } = queue;
  const index = Math.max(0, Math.min(listed.indexOf(current) + distance, listed.length - 1));
  const entry = listed[index];
  if (!entry || entry.version === open.version) {
    notify(distance > 0 ? "That is the end of the list." : "That is the top of the list.");
    return false;
  }
  const isInList = byId("entries").contains(document.activeElement) || !isShown(byId("document"));
  const isOnButton = byId("dock").contains(document.activeElement);
  if (isShown(byId("document"))) slide(opening(entry.version));
  else markCurrent(entry.version);
  if (isInList) queue.links.get(entry).focus();
  else if (!isOnButton) focusDocument();
  announce(`${titleOf(entry.version)}, ${index + 1} of ${listed.length}.`);
  return true;
}

function setUpQueue() {
  const langs = new Set(
    Object.values(LISTS).flatMap(({ entries }) => entries.map((e) => e.version.lang)),
  );
  const known = data.languages
    .map(({ lang }) => lang)
    .filter((lang) => lang !== data.run.source_lang);
  const options = (values, label) =>
    [...new Set(values)]
      .map((value) => new Option(label(value), value))
      .sort((a, b) => a.text.localeCompare(b.text));
  byId("lang").append(...options([...langs, ...(data.filters.lang ?? known)], languageLabel));
  const faults = data.differences.filter((difference) => difference.flagged);
  byId("kind").append(
    ...options(
      faults.map((difference) => difference.kind),
      kindName,
    ),
  );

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
