// The card of one difference: what is wrong, where, and the reviewer's verdict.

const SIDES = ["reference", "own"];
// A value in a right-to-left script, with the figures that belong to it. A comma ends it.
const RTL_LETTER = RIGHT_TO_LEFT.source;
const FIGURE = String.raw`\d+(?:[.,:/–-]\d+)*%?`;
const RTL_VALUE = `(?:${FIGURE} ?)*${RTL_LETTER}(?: ?(?:${RTL_LETTER}|${FIGURE}|\u200c))*`;
const MESSAGE_PARTS = new RegExp(`(\`[^\`]+\`|(?<=“)[^”]+(?=”)|${RTL_VALUE})`);

/** With `code` as code. Quotations and values keep their own order, and the sentence its own. */
function messageOf(text) {
  return text.split(MESSAGE_PARTS).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (/^`.+`$/.test(piece)) return element("code", {}, piece.slice(1, -1));
    const isRightToLeft = new RegExp(`^${RTL_VALUE}$`).test(piece);
    return element("bdi", { dir: isRightToLeft ? "rtl" : directionOf(piece) }, piece);
  });
}

const kindTag = (kind, label = kindName(kind)) => element("span.tag", { "data-kind": kind }, label);

/** `places` are where it lies in the text below. What the text does not show, the card quotes. */
function differenceCard(difference, places) {
  const { kind, section, confidence, size, is_new, version } = difference;
  const isPage = PAGE_KINDS.includes(kind);
  const facts = [
    section && isolated(section.split(" > ").at(-1)),
    placeLink(difference),
    recurrenceLink(difference),
    size > 0 && counted(size, "character"),
    !isPage && `${percent(confidence)} sure${isHint(difference) ? ", not flagged" : ""}`,
  ];
  const quotedSides = isPage ? [] : [0, 1].filter((side) => difference.sides[side].quote);
  const quotes = quotedSides.map((side) => {
    const place = places[side];
    const quote = quoteOf(difference, side, place?.link_texts);
    quote.hidden = Boolean(place) && `${place.from}` !== `${place.to}`;
    return quote;
  });
  const card = subjectCard(
    difference,
    [kindTag(kind), is_new && kindTag("new", "New")],
    facts,
    element("p.message", {}, messageOf(difference.message)),
    element("div.quotes", {}, quotes),
    kind === "conflict" && valuesAcross(difference),
    kind === "different_subject" && suggestionFor(version),
  );
  const showQuotes = () => quotes.forEach((quote) => (quote.hidden = false));
  return Object.assign(card, { quotedSides, showQuotes });
}

function versionCard(version) {
  const [label, message] = version.flagged
    ? [
        kindName(version.kind),
        "This version is flagged, and none of its differences is listed here.",
      ]
    : ["Not flagged", "No difference is flagged in this version. Call it real if you see one."];
  return subjectCard(version, kindTag("none", label), [], element("p.message", {}, message));
}

/** It leads to the versions that have the same difference. */
function recurrenceLink({ recurrence_id, lang, recurs: [places, pages] = [] }) {
  const where = pages > 1 ? `on ${integer(pages)} pages` : "on this page";
  const href = addressOf({ lang, q: recurrence_id });
  return places && element("a.recurrence", { href }, `${integer(places)} times ${where}`);
}

function placeLink(difference) {
  const side = difference.kind === "absent" ? 0 : 1;
  const { file, line } = difference.sides[side];
  const href = placeAddress(difference, side);
  const name = file ? (line ? `Line ${line}` : href && "Open the file") : href && "Revision";
  return name && outsideLink(href, name, href && icon("outside"));
}

/** `linkTexts` are the words that carry a link. */
function quoteOf(difference, side, linkTexts = []) {
  const { quote, words = [] } = difference.sides[side];
  const lang = side ? difference.lang : difference.reference_lang;
  const dir = difference.is_literal ? "ltr" : directionOf(quote);
  const text = markedText(
    [...quote],
    words.map((span) => [...span, "word"]),
  );
  return element(
    `div.quote.${SIDES[side]}`,
    {},
    element("span.lang", { title: languageName(lang) }, lang),
    element(difference.is_literal ? "pre" : "blockquote", { lang, dir }, text),
    linkTexts.length > 0 &&
      element(
        "span.link-text",
        {},
        "on ",
        joined(
          linkTexts.map((own) => ["“", isolated(own, lang), "”"]),
          ", ",
        ),
      ),
  );
}

function suggestionFor({ suggested_doc_id: doc_id }) {
  if (!doc_id) return element("p.suggestion", {}, "No other document fits this version better.");
  const line = element("p.suggestion", {}, "Suggested link: ", isolated(doc_id));
  busyWith(async () => {
    const doc = await loadDocument(doc_id);
    if (!doc) return;
    const id = titleOf(doc) !== doc_id && [" (", isolated(doc_id), ")"];
    fill(line, "Suggested link: ", documentLink(doc), id);
  }, line);
  return line;
}

function subjectCard(subject, tags, facts, ...body) {
  const note = noteField(subject);
  const choose = ([verdict, label]) =>
    button(
      "button",
      { value: verdict, "aria-keyshortcuts": verdict[0] },
      // It is no toggle, since a slow double click would undo itself.
      () => verdictOn(subject) !== verdict && judge([subject], verdict),
      icon(verdict === "real" ? "check" : "cross"),
      label,
      element("kbd", { "aria-hidden": true }, verdict[0]),
    );
  const choices = Object.entries(VERDICTS).map(choose);
  const clear = button("button.quiet.clear", {}, () => judge([subject], ""), "Clear verdict");
  const writeNote = () => {
    note.hidden = false;
    note.focus();
  };
  const card = element(
    "section.difference",
    { tabindex: -1, "data-kind": subject.version ? subject.kind : "none" },
    element(
      "div.about",
      {},
      tags,
      facts.filter(Boolean).map((fact) => element("span.fact", {}, fact)),
      clear,
    ),
    element(
      "div.verdict",
      { role: "group", "aria-label": "Your verdict" },
      choices,
      button(
        "button.quiet",
        { "aria-label": "Write a note", title: "Note (N)" },
        writeNote,
        icon("note"),
      ),
    ),
    element("div.body", {}, body, note),
  );
  const show = () => {
    const verdict = verdictOn(subject);
    setAttribute(card, "data-verdict", verdict || null);
    clear.hidden = !reviewOf(subject).verdict;
    for (const choice of choices) choice.setAttribute("aria-pressed", choice.value === verdict);
    if (document.activeElement === note) return;
    note.value = reviewOf(subject).note;
    note.hidden = !note.value;
  };
  show();
  card.addEventListener("focusin", () => isLoading() || pointAt(subject));
  card.addEventListener("pointerdown", () => subject !== open.card?.subject && forgetReceipt());
  return Object.assign(card, { subject, show, writeNote, quotedSides: [] });
}

function noteField(subject) {
  const field = element("input.note", {
    type: "text",
    "aria-label": "Note",
    placeholder: "Add a note",
    maxlength: 1000,
    autocomplete: "off",
    dir: "auto",
  });
  field.value = reviewOf(subject).note;
  field.addEventListener("input", () => review(subject, { note: field.value }));
  field.addEventListener("blur", showVerdicts);
  return field;
}
