// One document: what was found, and its versions side by side.

const SLIGHT_SHARE = 0.05;
let lastPassage = null;

function drawDocument(entry) {
  const pane = byId("document");
  if (!entry) {
    const cause = entries.length ? "No document matches these filters." : "No document is left.";
    fill(pane, element("p", {}, cause));
    return;
  }
  const versions = entry.detail?.versions ?? [];
  const absent = entry.langs.filter((lang) => !versions.some((version) => version.lang === lang));
  fill(
    pane,
    element("a", { href: "#queue", id: "back" }, "Back to the queue"),
    documentHeader(entry),
    differencesOf(entry),
    element(
      "div.versions",
      {},
      versions.map((version) => versionCard(entry, version)),
    ),
    absent.length > 0 &&
      faint(
        `The page had no room for the versions in ${absent.join(", ")}. `,
        element("code", {}, "polydrift explain"),
        " covers them all.",
      ),
  );
  pane.scrollTop = 0;
  // An opening tells a wrong subject, but added or missing content may stand anywhere.
  if (entry.kind.endsWith("_content")) pane.querySelectorAll(".text").forEach(showFirstPassage);
}

function showFirstPassage(text) {
  const [passage] = passagesIn(text);
  if (passage) text.scrollTop = passage.offsetTop - text.clientHeight / 4;
}

function focusDocument() {
  byId("document").querySelector("h2")?.focus({ preventScroll: true });
}

function documentHeader(entry) {
  const isListed = entry.detail?.differences.some((difference) => difference.flagged);
  const finding = entry.finding ?? "No difference is flagged.";
  const findings = [!isListed && finding, toneSentence(entry.detail?.tone)].filter(Boolean);
  const measure = ([name, [label, meaning]]) =>
    element(
      "div",
      { title: meaning },
      element("dt", {}, label),
      element("dd", {}, decimal(entry[name])),
    );
  return element(
    "header",
    {},
    element(
      "div",
      {},
      element("h2", { tabindex: -1 }, isolated(titleOf(entry))),
      element(
        "p.byline",
        {},
        element(entry.flagged ? "span.tag.alert" : "span.tag", {}, kindName(entry.kind)),
        entry.change && element("span.tag", {}, CHANGES[entry.change]),
        entry.doc_id !== titleOf(entry) && element("code", {}, isolated(entry.doc_id)),
      ),
    ),
    element("dl.measures", {}, Object.entries(MEASURES).map(measure)),
    findings.length > 0 &&
      element(
        "ul.findings",
        {},
        findings.map((sentence) => element("li", {}, sentence)),
      ),
  );
}

function toneSentence(tone) {
  if (!tone || tone.gap === null) return null;
  const [high, low] = [tone.most_positive_lang, tone.most_negative_lang];
  return (
    `The ${high} version is ${tone.gap.toFixed(1)} standard deviations more positive than the ` +
    `${low} version. Take it as a lead to read.`
  );
}

function versionCard(entry, version) {
  const text = versionText(version);
  return element(
    version.flagged ? "section.card.version.flagged" : "section.card.version",
    {},
    versionHeader(entry, version),
    element("div", {}, topicShares(version)),
    textHeading(text),
    text,
    element("div.clues", {}, anchors(version), version.tone && toneOf(version)),
  );
}

function versionHeader(entry, version) {
  const { lang, title, url, file, n_characters, flagged, kind, suggestion } = version;
  const link = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const facts = [
    counted(n_characters, "character"),
    file && isolated(file),
    url &&
      element("a", { ...link, "aria-label": `Open the revision in ${lang}` }, "Open the revision"),
  ];
  return element(
    "div",
    {},
    element(
      "h3",
      {},
      languageName(lang),
      languageName(lang) !== lang && element("span.faint", {}, lang),
      kind && element(flagged ? "span.tag.alert" : "span.tag", {}, kindName(kind)),
      lang === data.run.source_lang && element("span.tag", {}, "Source"),
    ),
    element("p.title", { lang, dir: directionOf(title) }, title),
    faint(joined(facts.filter(Boolean), " · ")),
    flagged && verdictChoice(entry, version, `the ${languageName(lang)} version`),
    suggestion &&
      element(
        "p.suggestion",
        {},
        "Fits better with ",
        documentLink(suggestion.doc_id, suggestion.title),
        suggestion.title && [" (", isolated(suggestion.doc_id), ")"],
      ),
  );
}

function topicShares({ lang, topics }) {
  const row = ([topic, share, words]) =>
    element(
      share < SLIGHT_SHARE ? "li.slight" : "li",
      {},
      element(
        "a",
        {
          href: `#topics/${topic}`,
          title: `Topic ${topic}: ${words.join(", ")}`,
          dir: directionOf(words.join("")),
        },
        words.length ? wordList(words, lang) : `Topic ${topic}`,
      ),
      bar(share),
      element("span.number", {}, percent(share)),
    );
  return (
    topics.length > 0 && [element("h4", {}, "Topics"), element("ul.shares", {}, topics.map(row))]
  );
}

function clue(heading, ...children) {
  return [element("h4", {}, heading), element("p", {}, children)];
}

function anchors({ lang, unmatched, shared }) {
  return [
    unmatched.length > 0 && clue("Words with no counterpart", wordList(unmatched, lang)),
    shared.length > 0 && clue("Words that another version shares", wordList(shared, lang)),
  ];
}

function toneOf({ lang, tone: { standard, reason, words } }) {
  if (standard === null)
    return clue("Tone", `None: ${reason ?? "too few views"}`.replaceAll("_", " "));
  const signed = words.map(([word, isPositive]) => [isPositive ? "+" : "−", isolated(word, lang)]);
  const side = standard < 0 ? "below" : "above";
  const distance = `${Math.abs(standard).toFixed(1)} standard deviations ${side} the usual`;
  return clue("Tone", distance, words.length > 0 && [": ", joined(signed, ", ")]);
}

/** A piece is plain text, `{passage}`, `{quote}` of code, or the number of characters cut there. */
function versionText({ lang, text: pieces }) {
  const paragraphs = [];
  let open = null;
  for (const piece of pieces) {
    if (typeof piece === "number") {
      const notice = `[ ${counted(piece, "character")} cut to keep the page small ]`;
      paragraphs.push(element("p.cut", {}, notice));
      open = null;
      continue;
    }
    if (piece.quote) {
      paragraphs.push(element("p.quote", {}, element("mark", { tabindex: -1 }, piece.quote)));
      open = null;
      continue;
    }
    for (const [index, text] of (piece.passage ?? piece).split(/\n{2,}/).entries()) {
      if (index > 0) open = null;
      if (!text) continue;
      if (!open) paragraphs.push((open = element("p", { lang })));
      // The keyboard stops once at a passage, however many paragraphs it has.
      const stop = { tabindex: index === 0 ? -1 : null };
      open.append(piece.passage ? element("mark", stop, text) : text);
    }
  }
  for (const paragraph of paragraphs) paragraph.dir = directionOf(paragraph.textContent);
  const region = { tabindex: 0, role: "group", "aria-label": `${languageName(lang)} text` };
  const box = element("div.text", region);
  for (const paragraph of paragraphs) box.append(paragraph);
  return box;
}

const passagesIn = (box) => [...box.querySelectorAll("mark[tabindex]")];

function textHeading(text) {
  const count = passagesIn(text).length;
  const jump = element("button", { type: "button" }, `${counted(count, "place")} marked`);
  jump.addEventListener("click", () => nextPassage(text));
  return element("div.text-heading", {}, element("h4", {}, "Text"), count > 0 && jump);
}

function nextPassage(box) {
  const passages = passagesIn(box);
  lastPassage = passages[(passages.indexOf(lastPassage) + 1) % passages.length];
  if (!lastPassage) return announce("No passage is highlighted.");
  lastPassage.focus({ preventScroll: true });
  lastPassage.scrollIntoView({ block: "nearest" });
}
