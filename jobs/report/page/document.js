// The open version, and the difference in it that the keys act on.

// `owns` says which of its differences are the work in hand.
const open = { version: null, list: null, kind: "", owns: null, cards: [], card: null };
const narrowWindow = matchMedia("(max-width: 56rem)");
// In pixels: the space that is kept around a card, and how much of a long place must be in sight.
const SIGHT_MARGIN = 12;
const OPENING_OF_A_PLACE = 64;

const cardId = ({ subject }) => subject.difference_id ?? "";

function drawNothing(...reason) {
  Object.assign(open, { version: null, cards: [], card: null });
  fill(byId("document"), backLink(), element("div.nothing", {}, reason));
}

function drawDocument() {
  const { version, list, kind } = open;
  const hints = version.differences.filter(isHint);
  const hidesHints = version.flagged || list !== "unflagged";
  const isListed = (difference) => !isHint(difference) || !hidesHints || unfolded.hints;
  // Another language of the document may have nothing of what the list is about.
  const tests = [(d) => LISTS[list].owns(d) && d.kind === kind, LISTS[list].owns];
  const owns = tests.find((test) => version.differences.some(test)) ?? LISTS.flagged.owns;
  const [first, rest] = [true, false].map((isOwn) =>
    version.differences.filter((d) => isListed(d) && owns(d) === isOwn),
  );
  const shown = [...first, ...rest];
  const references = [...new Set(shown.map((difference) => difference.reference_lang))];
  if (!references.length) references.push(usualReference(version));
  const isCompared = version.priority !== undefined && version.lang !== data.run.source_lang;
  const facts = factsOf(version, references[0]);
  const pane = fill(
    byId("document"),
    backLink(),
    documentHeader(version, hidesHints ? hints.length : 0),
    version.suggested_doc_id &&
      !shown.some(isOfKind("different_subject")) &&
      suggestionFor(version),
    !shown.length && isCompared && element("div.comparison", {}, versionCard(version)),
    // With no difference the whole text is shown, and the facts would lie far below it.
    !shown.length && facts,
    references.map((lang) =>
      drawComparison(
        version,
        lang,
        shown.filter((difference) => difference.reference_lang === lang),
      ),
    ),
    shown.length > 0 && facts,
    profileOf(version, references[0]),
  );
  Object.assign(open, { owns, card: null, cards: [...pane.querySelectorAll(".difference")] });
}

/** The source, or else the document's version in the largest other language. */
function usualReference({ doc, lang }) {
  const langs = Object.keys(doc.titles);
  const { source_lang } = data.run;
  return langs.includes(source_lang) ? source_lang : langs.find((own) => own !== lang);
}

function backLink() {
  const href = addressOf({ ...addressed(), ...NOTHING_OPEN });
  return element("a", { href, id: "back" }, icon("left"), "Back to the queue");
}

function documentHeader(version, nHints) {
  const { doc, lang, change, priority } = version;
  const path = pathOf(version);
  const toggle = (name, label) =>
    button("button", { "aria-pressed": unfolded[name], name }, () => toggleFold(name), label);
  const others = [...doc.versions.values()].filter((own) => own.lang !== data.run.source_lang);
  return element(
    "header",
    {},
    element(
      "div.naming",
      {},
      element("h2", { tabindex: -1 }, isolated(titleOf(version))),
      element(
        "p.byline",
        {},
        element("span.path", {}, isolated(path)),
        hasOtherTitle(version) && element("span.fact", {}, isolated(version.title, lang)),
        priority !== undefined && element("span.fact", {}, `Priority ${decimal(priority)}`),
        change && kindTag("new", CHANGES[change]),
      ),
    ),
    element(
      "div.tools",
      {},
      nHints > 0 && toggle("hints", `${integer(nHints)} unflagged`),
      toggle("all", "Whole text"),
    ),
    others.some((own) => own !== version) &&
      element(
        "nav.languages",
        { "aria-label": "Languages of this document" },
        others
          .sort((a, b) => a.lang.localeCompare(b.lang))
          .map((own) => languageChip(own, version)),
      ),
  );
}

function languageChip(version, current) {
  const { lang, is_absent: isAbsent } = version;
  const faults = version.differences.filter(LISTS.flagged.owns).length;
  const state = isAbsent ? "absent" : faults ? "flagged" : "sound";
  const href = addressOf({ ...addressed(), ...opening(version) });
  return element(
    `a.chip.${state}`,
    { href, "aria-current": version === current || null },
    languageName(lang),
    faults > 0 &&
      element("span.count", {}, integer(faults), element("span.unseen", {}, " flagged")),
    isAbsent && element("span.unseen", {}, " absent"),
  );
}

/** The difference in hand stays where it is on the screen. */
function toggleFold(name) {
  if (!open.version) return;
  const [subject, top] = [open.card?.subject, open.card?.getBoundingClientRect().top];
  const wasPressed = document.activeElement.name === name;
  unfolded[name] = !unfolded[name];
  drawDocument();
  pointAt(cardOf(subject) ? subject : open.cards[0]?.subject);
  if (wasPressed) return byId("document").querySelector(`[name=${name}]`).focus();
  if (cardOf(subject)) scrollDocument(open.card.getBoundingClientRect().top - top);
}

const cardOf = (subject) => open.cards.find((card) => card.subject === subject);

/** On a narrow screen it is the window that scrolls. */
function scrollDocument(distance) {
  (narrowWindow.matches ? window : byId("document")).scrollBy(0, distance);
}

function pointAt(subject) {
  setAttribute(open.card ?? byId("document"), "aria-current", null);
  open.card = cardOf(subject);
  open.card?.setAttribute("aria-current", "true");
  const position = `${open.cards.indexOf(open.card) + 1} of ${open.cards.length}`;
  byId("difference-position").textContent = position;
  byId("difference-stepper").hidden = !open.card?.subject.version;
  noteInAddress({ ...opening(open.version), at: open.card ? cardId(open.card) : "" });
}

/** The top and bottom of the part of the window in which nothing covers a card. */
function sightOf(card) {
  const heading = card.closest(".comparison").querySelector("header.row")?.offsetHeight ?? 0;
  const top = narrowWindow.matches ? 0 : byId("document").getBoundingClientRect().top + heading;
  return [top, Math.min(byId("dock").getBoundingClientRect().top, innerHeight)];
}

function isInSight(card) {
  const [top, bottom] = sightOf(card);
  const message = card.querySelector(".message").getBoundingClientRect();
  return message.top >= top && Math.min(message.bottom, message.top + OPENING_OF_A_PLACE) <= bottom;
}

/** On one side, what shows a difference best: its first mark, or else the start of its place. */
function evidenceOf(card, side) {
  const of = `[data-of~="${CSS.escape(cardId(card))}"]`;
  const first = (kind) => byId("document").querySelector(`.side.${SIDES[side]} ${kind}${of}`);
  return first("mark") ?? first(".place") ?? first(".line");
}

/** With the text that it is about. Where that lies too far below, the card quotes it. */
function bringIntoView(card) {
  const [top, bottom] = sightOf(card);
  const room = bottom - top - 2 * SIGHT_MARGIN;
  const evidence = card.quotedSides.map((side) => evidenceOf(card, side));
  const start = card.getBoundingClientRect().top;
  const reachOf = (node) => {
    const box = node?.getBoundingClientRect();
    return box ? Math.min(box.bottom, box.top + OPENING_OF_A_PLACE) - start : Infinity;
  };
  if (evidence.some((node) => reachOf(node) > room || reachOf(node) < 0)) card.showQuotes();
  for (const node of evidence) scrollCellsTo(node);
  const reach = Math.max(card.offsetHeight, ...evidence.map(reachOf).filter((own) => own <= room));
  if (start >= top && start + reach <= bottom - SIGHT_MARGIN) return;
  const lead = Math.max(0, Math.min(room - reach, 0.15 * room));
  scrollDocument(card.getBoundingClientRect().top - top - SIGHT_MARGIN - lead);
}

/** A table's row may be wider than its column. */
function scrollCellsTo(node) {
  const cells = node?.closest(".cells");
  if (!cells) return;
  const [cell, row] = [node.closest(".cells > span"), cells].map((own) =>
    own.getBoundingClientRect(),
  );
  if (cell.right > row.right) cells.scrollLeft += cell.right - row.right;
  if (cell.left < row.left) cells.scrollLeft -= row.left - cell.left;
}

function firstOpenCard() {
  const own = open.cards.filter(({ subject }) => open.owns(subject));
  return own.find(({ subject }) => !verdictOn(subject)) ?? own[0] ?? open.cards[0];
}

function focusDocument() {
  (open.card ?? byId("document").querySelector("h2"))?.focus({ preventScroll: true });
}

/** Past a version's last difference, on to the next version. */
async function stepDifference(distance) {
  if (isLoading()) return;
  const card = open.cards[open.cards.indexOf(open.card) + distance];
  if (card) return goToCard(card);
  if ((await step(distance)) && open.card) goToCard(open.cards.at(distance > 0 ? 0 : -1));
}

const isLoading = () => byId("main").hasAttribute("aria-busy");

function goToCard(card) {
  pointAt(card.subject);
  bringIntoView(card);
  focusDocument();
}
