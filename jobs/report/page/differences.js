// A document's differences, each with both of its places.

const DIFFERENCE_KINDS = {
  missing: "Missing",
  extra: "Extra",
  changed: "Changed",
  conflict: "Conflict",
  orphan: "No source",
};

function differencesOf(entry) {
  if (!entry.detail) return null;
  const { differences, unlisted } = entry.detail;
  const list = (items) =>
    element(
      "ol.differences",
      {},
      items.map((difference) => differenceItem(entry, difference)),
    );
  const more = (count) =>
    count > 0 &&
    faint(
      `The page had no room for ${integer(count)} more. `,
      element("code", {}, "polydrift explain"),
      " has them all.",
    );
  const flagged = differences.filter((difference) => difference.flagged);
  const others = differences.filter((difference) => !difference.flagged);
  const nOthers = others.length + unlisted.others;
  return element(
    "div.found",
    {},
    flagged.length > 0 && scrolling("Flagged differences", list(flagged)),
    more(unlisted.flagged),
    nOthers > 0 &&
      element(
        "details",
        { open: flagged.length ? null : "" },
        element("summary", {}, `Not flagged: ${counted(nOthers, "difference")}`),
        list(others),
        more(unlisted.others),
      ),
  );
}

function differenceItem(entry, difference) {
  const { lang, kind, confidence, flagged, message, section, sides } = difference;
  const side = ([lang, file, line, text]) =>
    (file || text) &&
    element(
      "div",
      {},
      element("code.faint", {}, isolated(file ?? lang), line && `:${line}`),
      text && element("blockquote", { lang, dir: directionOf(text) }, text),
    );
  return element(
    "li.card.difference",
    {},
    element(
      "div.about",
      {},
      element(flagged ? "span.tag.alert" : "span.tag", {}, DIFFERENCE_KINDS[kind] ?? kindName(kind)),
      element("strong", {}, languageName(lang)),
      element("span.faint", { title: "Confidence" }, decimal(confidence)),
      section && element("span.faint", {}, isolated(section)),
      verdictChoice(entry, difference, "this difference"),
    ),
    element("p", {}, message),
    element("div.sides", {}, sides.map(side)),
  );
}
