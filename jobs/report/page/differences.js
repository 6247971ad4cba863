// The card of one difference: what is wrong, where, and the reviewer's verdict.

/** With `code` as code, and with quotations kept from reordering the sentence around them. */
function messageOf(text) {
  return text.split(/(`[^`]+`|(?<=“)[^”]+(?=”))/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return /^`.+`$/.test(piece) ? element("code", {}, piece.slice(1, -1)) : isolated(piece);
  });
}

const kindTag = (kind, label = kindName(kind)) => element("span.tag", { "data-kind": kind }, label);

/** `isQuoted` says for each side whether its place is not to be seen in the text below. */
function differenceCard(difference, isQuoted) {
  const { kind, section, confidence, size, is_new, version } = difference;
  const isPage = ["absent", "orphan"].includes(kind);
  const facts = [
    section && isolated(section.split(" > ").at(-1)),
    placeLink(difference),
    recurrenceLink(difference),
    size > 0 && counted(size, "character"),
    !isPage && `${percent(confidence)} sure${isHint(difference) ? ", not flagged" : ""}`,
  ];
  const quotes = isPage ? [] : [0, 1].map((side) => isQuoted[side] && quoteOf(difference, side));
  return subjectCard(
    difference,
    [kindTag(kind), is_new && kindTag("new", "New")],
    facts,
    element("p.message", {}, messageOf(difference.message)),
    kind === "different_subject" && suggestionFor(version, difference.reference_lang),
    quotes.some(Boolean) && element("div.quotes", {}, quotes),
  );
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
function recurrenceLink({ recurrence_id, lang }) {
  const [places, pages] = data.recurrences[recurrence_id] ?? [];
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

function quoteOf(difference, side) {
  const { quote, words = [] } = difference.sides[side];
  if (!quote) return null;
  const lang = side ? difference.lang : difference.reference_lang;
  const dir = difference.is_literal ? "ltr" : directionOf(quote);
  const text = markedText(
    [...quote],
    words.map((span) => [...span, "word"]),
  );
  return element(
    `div.quote.${side ? "own" : "reference"}`,
    {},
    element("span.lang", { title: languageName(lang) }, lang),
    element(difference.is_literal ? "pre" : "blockquote", { lang, dir }, text),
  );
}

function suggestionFor({ suggestion }, referenceLang) {
  if (!suggestion)
    return element("p.suggestion", {}, "No other document fits this version better.");
  const { doc_id } = suggestion;
  // Where two versions were swapped, the other document may be named after its wrong one.
  const title = documents.get(doc_id)?.versions.get(referenceLang)?.title ?? suggestion.title;
  const id = title && title !== doc_id && [" (", isolated(doc_id), ")"];
  return element("p.suggestion", {}, "Suggested link: ", documentLink(doc_id, title), id);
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
  card.addEventListener("focusin", () => pointAt(subject));
  card.addEventListener("pointerdown", () => subject !== open.card?.subject && forgetReceipt());
  return Object.assign(card, { subject, show, writeNote });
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
