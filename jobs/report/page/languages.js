// The overview's row for each language.

const signed = (count) => `${count < 0 ? "−" : "+"}${integer(Math.abs(count))}`;

/** Each with the list that it leads to, and its `change` since the earlier run. */
function figuresOf(row) {
  const isSite = data.run.source_lang && row.absent !== null;
  const figure = (name, list, countOf) => {
    const [count, before] = [countOf(row), row.before && countOf(row.before)];
    return { name, list, count, change: Number.isFinite(before) ? count - before : 0 };
  };
  const flagged = figure("Flagged", "flagged", (own) => own.flagged);
  if (!isSite) {
    const gaps = figure("With gaps", "gaps", (own) => own.gaps);
    return [figure("Articles", null, (own) => own.documents), flagged, gaps];
  }
  return [
    figure("Translated", null, (own) => own.documents - own.orphans),
    flagged,
    figure("Absent", "absent", (own) => own.absent),
    figure("Orphaned", "orphans", (own) => own.orphans),
  ];
}

/** The least that a language's share of flagged versions is likely to be (Wilson's bound), so that
 * one page in two does not outrank fifty in a hundred and ten. Differences break a tie. */
function badness({ lang, flagged, documents }) {
  const spread = 2 * Math.sqrt((flagged * (documents - flagged)) / documents + 1);
  return flagged ? (flagged + 2 - spread) / (documents + 4) + 1e-9 * faultsIn(lang) : 0;
}

const faultsIn = (lang) => data.run.faults[lang] ?? 0;

function worstLanguage(rows) {
  const [worst] = rows.toSorted((a, b) => badness(b) - badness(a));
  if (!worst?.flagged) return element("p.worst", {}, "Nothing is flagged in any language.");
  const { lang, flagged, documents, absent } = worst;
  const whole = counted(documents, data.run.source_lang ? "page" : "article");
  return element(
    "p.worst",
    {},
    element("a", { href: addressOf({ lang }) }, languageName(lang)),
    ` is in the worst state: ${integer(flagged)} of its ${whole} ${flagged > 1 ? "are" : "is"} `,
    `flagged (${percent(flagged / documents)})`,
    faultsIn(lang) > 0 && `, with ${counted(faultsIn(lang), "difference")} to fix`,
    absent > 0 ? `. It lacks ${counted(absent, "page")} besides.` : ".",
  );
}

/** The table of languages, which a click on a heading sorts. It starts with the worst. */
function languagesTable(rows, pages) {
  const whole = pages ?? Math.max(...rows.map((row) => row.documents));
  const body = element("tbody", {});
  const heading = (selector, name, valueOf) => {
    const cell = element(selector, { scope: "col" });
    cell.sort = () => {
      const was = cell.getAttribute("aria-sort");
      const isAscending = was ? was === "descending" : name === "Language";
      for (const own of cell.parentNode.children) own.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
      const compare = name === "Language" ? names.compare : (a, b) => a - b;
      const sorted = rows.toSorted(
        (a, b) => compare(valueOf(a), valueOf(b)) * (isAscending ? 1 : -1),
      );
      fill(
        body,
        sorted.map((row) => languageRow(row, whole, pages)),
      );
    };
    const control = element("button.quiet", { type: "button" }, name, icon("down"));
    control.addEventListener("click", cell.sort);
    return fill(cell, control);
  };
  const state = heading("th", "State", badness);
  const headings = element(
    "tr",
    {},
    heading("th", "Language", (row) => languageName(row.lang)),
    state,
    figuresOf(rows[0]).map(({ name }, n) =>
      heading("th.number", name, (row) => figuresOf(row)[n].count),
    ),
    data.since && heading("th", "Edits since", (row) => row.worse - row.better),
    element("td", {}),
  );
  state.sort();
  return element("table.coverage", {}, element("thead", {}, headings), body);
}

function languagesCard() {
  const { source_lang } = data.run;
  const rows = data.languages.filter(({ lang }) => lang !== source_lang);
  const pages = data.languages.find(({ lang }) => lang === source_lang)?.documents;
  const explanation = [
    pages && `${languageName(source_lang)} is the source, with ${counted(pages, "page")}. `,
    data.since
      ? ["Small figures are the change since ", isolated(data.since.name), "."]
      : [
          "Make the report with ",
          element("code", {}, "--since"),
          " to see what has changed since an earlier run.",
        ],
  ];
  return card("Languages", explanation, worstLanguage(rows), languagesTable(rows, pages));
}

function languageRow(row, whole, pages) {
  const { lang, flagged, worse, better } = row;
  const figures = figuresOf(row);
  const present = figures[0].count;
  const link = (list, ...children) => element("a", { href: listAddress({ lang }, list) }, children);
  const cell = ({ name, list, count, change }) =>
    element(
      "td.number",
      { "data-label": name },
      list && count ? link(list, integer(count)) : integer(count),
      data.since &&
        element(
          change > 0 === !list ? "small.better" : "small.worse",
          {},
          change ? signed(change) : "",
        ),
    );
  const meter = element(
    "div.meter",
    {
      "aria-hidden": true,
      title: `${integer(present - flagged)} with nothing flagged, ${integer(flagged)} flagged`,
    },
    element("span.sound", { "--share": Math.max(present - flagged, 0) / whole }),
    element("span.flagged", { "--share": flagged / whole }),
  );
  const edits = [
    worse > 0 && element("span.worse", {}, `${integer(worse)} worse`),
    better > 0 && element("span.better", {}, `${integer(better)} better`),
  ].filter(Boolean);
  const label = { "aria-label": `Checklist for ${languageName(lang)}` };
  return element(
    "tr",
    {},
    element(
      "th",
      { scope: "row" },
      link("flagged", languageName(lang)),
      element("span.lang", {}, lang),
    ),
    element(
      "td.state",
      {},
      element("div", {}, meter, pages && element("span.number", {}, percent(present / pages))),
    ),
    figures.map(cell),
    data.since && element("td.edits", {}, joined(edits, ", ")),
    element(
      "td.action",
      {},
      button("button", label, () => showChecklist(row), "Checklist"),
    ),
  );
}
