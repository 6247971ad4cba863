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

function languagesCard() {
  const { source_lang } = data.run;
  const rows = data.languages.filter(({ lang }) => lang !== source_lang);
  const pages = data.languages.find(({ lang }) => lang === source_lang)?.documents;
  const whole = pages ?? Math.max(...rows.map((row) => row.documents));
  const heading = (name) => element("th.number", { scope: "col" }, name);
  const table = element(
    "table.coverage",
    {},
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        element("th", { scope: "col" }, "Language"),
        element("td", {}),
        figuresOf(rows[0]).map(({ name }) => heading(name)),
        data.since && element("th", { scope: "col" }, "Edits since"),
        element("td", {}),
      ),
    ),
    element(
      "tbody",
      {},
      rows.map((row) => languageRow(row, whole, pages)),
    ),
  );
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
  return card("Languages", explanation, table);
}

function languageRow(row, whole, pages) {
  const { lang, flagged, worse, better } = row;
  const figures = figuresOf(row);
  const present = figures[0].count;
  const link = (list, ...children) =>
    element("a", { href: addressOf({ lang, list: list === "flagged" ? "" : list }) }, children);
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
