// The open version, and the difference in it that the keys act on.

// `owns` says which of its differences are the work in hand.
const open = { version: null, list: null, owns: null, cards: [], card: null };

const cardId = ({ subject }) => subject.difference_id ?? "";

function drawNothing(...reason) {
  Object.assign(open, { version: null, cards: [], card: null });
  fill(byId("document"), backLink(), element("div.nothing", {}, reason));
}

function drawDocument(version, list) {
  if (version !== open.version) Object.assign(unfolded, { all: false, hints: false });
  const hints = version.differences.filter(isHint);
  const hidesHints = version.flagged || list !== "unflagged";
  const isListed = (difference) => !isHint(difference) || !hidesHints || unfolded.hints;
  // Another language of the document may have nothing of what the list is about.
  const { owns } = LISTS[version.differences.some(LISTS[list].owns) ? list : "flagged"];
  const [first, rest] = [true, false].map((isOwn) =>
    version.differences.filter((d) => isListed(d) && owns(d) === isOwn),
  );
  const shown = [...first, ...rest];
  const references = [...new Set(shown.map((difference) => difference.reference_lang))];
  if (!references.length) references.push(...[...version.layouts.keys()].slice(0, 1));
  const unlisted = version.faults - version.differences.filter((d) => d.flagged).length;
  const isSource = version.lang === data.run.source_lang;
  const pane = fill(
    byId("document"),
    backLink(),
    documentHeader(version, hidesHints ? hints.length : 0),
    unlisted > 0 &&
      element(
        "p.notice",
        {},
        `Not in this page: ${counted(unlisted, "flagged difference")} of this version. `,
        element("code", {}, "polydrift explain"),
        " lists them all.",
      ),
    version.suggestion && !shown.some(isOfKind("different_subject")) && suggestionFor(version),
    !shown.length &&
      !isSource &&
      version.fingerprint &&
      element("div.comparison", {}, versionCard(version)),
    references.map((lang) =>
      drawComparison(
        version,
        lang,
        shown.filter((difference) => difference.reference_lang === lang),
      ),
    ),
    profileOf(version, references[0]),
  );
  Object.assign(open, { version, list, owns, card: null });
  open.cards = [...pane.querySelectorAll(".difference")];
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
      element("h2", { tabindex: -1 }, isolated(titleOf(version), version.isAbsent ? null : lang)),
      element(
        "p.byline",
        {},
        element("span.path", {}, isolated(path)),
        doc.title &&
          doc.title !== titleOf(version) &&
          element("span.fact", {}, isolated(doc.title)),
        priority !== undefined && element("span.fact", {}, `Priority ${decimal(priority)}`),
        change && kindTag("new", CHANGES[change]),
      ),
    ),
    element(
      "div.tools",
      {},
      nHints > 0 && toggle("hints", `${integer(nHints)} unflagged`),
      version.layouts.size > 0 && toggle("all", "Whole text"),
    ),
    others.length > 1 &&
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
  const { lang, faults, isAbsent } = version;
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
  drawDocument(open.version, open.list);
  pointAt(cardOf(subject) ? subject : open.cards[0]?.subject);
  if (wasPressed) return byId("document").querySelector(`[name=${name}]`).focus();
  if (cardOf(subject)) scrollDocument(open.card.getBoundingClientRect().top - top);
}

const cardOf = (subject) => open.cards.find((card) => card.subject === subject);

/** On a narrow screen it is the window that scrolls. */
function scrollDocument(distance) {
  for (const box of [byId("document"), window]) box.scrollBy(0, distance);
}

function pointAt(subject) {
  setAttribute(open.card ?? byId("document"), "aria-current", null);
  open.card = cardOf(subject);
  open.card?.setAttribute("aria-current", "true");
  const position = `Difference ${open.cards.indexOf(open.card) + 1} of ${open.cards.length}`;
  byId("difference-position").textContent = position;
  byId("difference-stepper").hidden = !open.card?.subject.version;
}

/** With some of what follows it, since that is the evidence. */
function bringIntoView(card) {
  const { top } = card.getBoundingClientRect();
  if (top < 0.15 * innerHeight || top > 0.55 * innerHeight) card.scrollIntoView();
}

function firstOpenCard() {
  const own = open.cards.filter(({ subject }) => open.owns(subject));
  return own.find(({ subject }) => !verdictOn(subject)) ?? own[0] ?? open.cards[0];
}

function focusDocument() {
  (open.card ?? byId("document").querySelector("h2"))?.focus({ preventScroll: true });
}

/** Past a version's last difference, on to the next version. */
function stepDifference(distance) {
  const card = open.cards[open.cards.indexOf(open.card) + distance];
  if (card) return goToCard(card);
  if (step(distance) && open.card) goToCard(open.cards.at(distance > 0 ? 0 : -1));
}

function goToCard(card) {
  slide({ ...opening(open.version), at: cardId(card) });
  bringIntoView(card);
  focusDocument();
}
