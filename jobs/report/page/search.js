// Searching: within a list, and then in the other lists and in the titles of all documents.

const TITLES_LISTED = 30;

function searchText({ version, own }) {
  const names = [version.doc_id, version.title, pathOf(version), ...Object.values(version.titles)];
  version.searched ??= folded(
    [names, own.map((d) => [d.message, d.recurrence_id])].flat(2).join("\n"),
  );
  const notes = [version, ...own].map((subject) => reviewOf(subject).note).filter(Boolean);
  return notes.length ? version.searched + folded(notes.join("\n")) : version.searched;
}

function matching(entries, query) {
  const matches = matcher(query);
  return entries.filter((entry) => matches(searchText(entry)));
}

/** Documents with a name that has the query's words in a row, from the index of title_index.py. */
async function searchTitles(query) {
  const prefix = searchWords(query).join(" ");
  const keys = prefix ? await loadChunk("titles/keys") : [];
  const found = new Map();
  const first = Math.max(
    keys.findLastIndex((key) => key < prefix),
    0,
  );
  for (let page = first; page < keys.length && found.size <= TITLES_LISTED; page++) {
    if (page > first && !keys[page].startsWith(prefix)) break;
    for (const row of await loadChunk(`titles/${page}`, (text) => text.trimEnd().split("\n"))) {
      if (!row.startsWith(prefix) || found.size > TITLES_LISTED) continue;
      const [title, doc_id, lang] = JSON.parse(row.slice(row.indexOf("\t") + 2));
      if (!found.has(doc_id)) found.set(doc_id, { title, doc_id, lang });
    }
  }
  return [...found.values()];
}

/** Links to the lists that have matches which the filters in `state` hide. */
async function matchesElsewhere({ q, lang }) {
  const links = Object.entries(LISTS).map(async ([list, { name }]) => {
    const link = (label, count, own) =>
      count > 0 &&
      element("a", { href: listAddress({ q, lang: own }, list) }, `${label} (${integer(count)})`);
    const here = matching(await loadList(list, lang), q).length;
    const all = lang ? matching(await loadList(list, ""), q) : [];
    const others = all.filter(({ version }) => version.lang !== lang).length;
    const isShownNow = list === queue.list && here === queue.listed.length;
    return [!isShownNow && link(name, here, lang), link(`${name} in other languages`, others, "")];
  });
  return (await Promise.all(links)).flat().filter(Boolean);
}

function titleResults(found, state) {
  const result = ({ title, doc_id, lang }) =>
    element(
      "li",
      {},
      element(
        "a",
        { href: addressOf({ ...state, ...opening({ doc_id, lang }) }) },
        isolated(title || doc_id, lang),
        element("span.lang", { title: languageName(lang) }, lang),
        element("span.path", {}, isolated(doc_id)),
      ),
    );
  return [
    element("h3", {}, "Documents with such a title"),
    element("ul", {}, found.slice(0, TITLES_LISTED).map(result)),
    found.length > TITLES_LISTED && faint("There are more. Type more of the title."),
  ];
}

/** Both parts fill in as they load. A later search has replaced them by then, or it has not. */
function drawSearch(state) {
  const [elsewhere, titles] = [element("p.elsewhere", {}), element("div.titles", {})];
  const box = fill(byId("search-results"), state.q.trim() && [elsewhere, titles]);
  if (!box.hasChildNodes()) return;
  busyWith(async () => {
    const found = await searchTitles(state.q);
    fill(
      titles,
      found.length ? titleResults(found, state) : faint("No document has such a title."),
    );
    const links = elsewhere.isConnected ? await matchesElsewhere(state) : [];
    fill(elsewhere, links.length > 0 && ["Also in: ", joined(links, ", ")]);
  }, box);
}
