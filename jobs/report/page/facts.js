// A document's facts, with each language's value beside the others'.

// Of the facts on which the versions agree, so many are shown before the rest is unfolded.
const FACTS_AT_FIRST = 8;
const STATUSES = { conflicts: "Conflicts", older: "Older", newer: "Newer" };

/** The fields that correspond to each other, as lists. Those with a conflict come first. */
function factGroups({ facts }) {
  const leaders = new Map();
  const leaderOf = (name) => (leaders.has(name) ? leaderOf(leaders.get(name)) : name);
  const nameOf = (lang, field) => leaderOf(JSON.stringify([lang, field]));
  for (const { lang, field, reference_lang, reference_field } of facts) {
    const [own, other] = [nameOf(lang, field), nameOf(reference_lang, reference_field)];
    if (reference_field !== null && own !== other) leaders.set(own, other);
  }
  const groups = [...Map.groupBy(facts, ({ lang, field }) => nameOf(lang, field)).values()];
  const rank = (group) => Object.keys(STATUSES).findIndex((s) => group.some(hasStatus(s))) >>> 0;
  return groups
    .filter((group) => new Set(group.map(({ lang }) => lang)).size > 1)
    .sort((a, b) => rank(a) - rank(b));
}

const hasStatus = (status) => (fact) => fact.status === status;

function factCell({ lang, field, value, as_of, status }) {
  return element(
    "div",
    { "data-status": status },
    field && element("div.faint", {}, isolated(field, lang)),
    element("bdi", { lang, dir: directionOf(value ?? "") }, value),
    as_of && !value?.includes(as_of) && element("span.faint", {}, ` (${as_of})`),
    status in STATUSES && [
      " ",
      kindTag(status === "conflicts" ? "conflict" : "none", STATUSES[status]),
    ],
  );
}

/** A column for each language, with those in `first` leading. */
function factTable(groups, first) {
  const given = new Set(groups.flat().map(({ lang }) => lang));
  const langs = [...new Set([...first, ...given])].filter((lang) => given.has(lang));
  const heading = (lang) => element("th", { scope: "col" }, languageName(lang));
  const cell = (group, lang) =>
    element("td", {}, group.filter((fact) => fact.lang === lang).map(factCell));
  const row = (group) =>
    element(
      "tr",
      {},
      langs.map((lang) => cell(group, lang)),
    );
  const head = element("thead", {}, element("tr", {}, langs.map(heading)));
  const table = element("table.facts", {}, head, element("tbody", {}, groups.map(row)));
  return scrolling("Facts by language", table);
}

function factsOf(version, referenceLang) {
  const groups = factGroups(version.doc);
  if (!groups.length) return null;
  const first = [referenceLang, version.lang];
  const disputed = groups.filter((group) => group.some(({ status }) => status in STATUSES));
  const shown = disputed.length + FACTS_AT_FIRST;
  const rest = groups.slice(shown);
  return element(
    "section.card.profile",
    {},
    element("h3", {}, "Facts"),
    factTable(groups.slice(0, shown), first),
    rest.length > 0 && fold(counted(rest.length, "more fact"), () => factTable(rest, first)),
  );
}

/** The two sides of a conflict, each with its language and the value that is marked in it. */
function conflictSides({ sides, lang, reference_lang }) {
  return sides.map(({ quote = "", words = [] }, side) => {
    const value = words.map((span) => [...quote].slice(...span).join("")).join(", ");
    return { lang: side ? lang : reference_lang, quote, value };
  });
}

/** What every language says of a disputed fact, where more than the conflict's two have it. */
function valuesAcross(difference) {
  const { doc } = difference.version;
  const both = conflictSides(difference);
  const has = (text, quote) => quote && text.includes(quote.replace(/^…|…$/g, ""));
  const isQuoted = ({ lang, field, value }) =>
    both.some((own) => own.lang === lang && has(`${field} = ${value}`, own.quote));
  const isShared = (a) => both.some((b) => ["lang", "quote"].every((name) => a[name] === b[name]));
  const conflicts = [...doc.versions.values()]
    .flatMap((version) => version.differences.filter(isOfKind("conflict")))
    .map(conflictSides)
    .filter((sides) => sides.some(isShared));
  const stated = new Map([...conflicts.flat(), ...both].map((side) => [side.lang, side]));
  const group =
    factGroups(doc).find((own) => own.some(isQuoted)) ??
    [...stated.values()].filter(({ value }) => value);
  const langs = new Set(group.map(({ lang }) => lang));
  return langs.size > 2 && factTable([group], [difference.reference_lang, difference.lang]);
}
