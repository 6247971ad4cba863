// The run as a whole: the corpus, the scores, the languages and the fit.

function drawOverview(view) {
  const { run } = data;
  const made = [
    `Run ${run.run_id}, finished on ${run.date} by polydrift ${run.version}.`,
    run.dump_date && `The dumps are of ${run.dump_date}.`,
    run.source_lang && `The source language is ${languageLabel(run.source_lang)}.`,
    data.order,
    ...Object.entries(data.filters).map(
      ([name, value]) => `The queue is filtered by --${name.replaceAll("_", "-")} ${value}.`,
    ),
  ];
  const leftOut = run.left_out.map(([reason, n]) => [reason[0].toUpperCase() + reason.slice(1), n]);
  fill(
    view,
    element(
      "div",
      {},
      element("h2", {}, "Overview"),
      faint(made.filter(Boolean).join(" "), " ", leftOutSentence()),
    ),
    languagesCard(),
    element("h2.part", {}, "The run"),
    run.warnings.map((warning) => element("p.notice", {}, warning)),
    totals({
      Languages: run.langs.length,
      "Aligned documents": run.documents,
      Scored: run.scored,
      Flagged: run.flagged,
    }),
    element(
      "div.columns",
      {},
      countsCard(
        "Corpus",
        "Versions in each language.",
        run.langs.map(([l, n]) => [languageLabel(l), n]),
      ),
      countsCard(
        "Findings",
        "Scored documents of each kind.",
        run.kinds.map(([k, n]) => [kindName(k), n]),
      ),
      countsCard("Left out", "What was read and not scored, and why.", leftOut),
    ),
    card(
      "Scores",
      "Documents by score. Higher is worse. Heights are logarithmic, so that the few bad ones show.",
      element(
        "div.columns",
        {},
        Object.entries(run.histograms)
          .filter(([, counts]) => counts.some(Boolean))
          .map(histogram),
      ),
    ),
    element(
      run.heat_map.langs.length > 8 ? "div.columns.single" : "div.columns.wide",
      {},
      heatMap(run),
      run.has_topics && convergence(run.trace),
    ),
  );
}

function totals(counts) {
  const figure = ([name, count]) =>
    element("div.card", {}, element("dt", {}, name), element("dd", {}, integer(count)));
  return element("dl.columns.totals", {}, Object.entries(counts).map(figure));
}

function countsCard(title, explanation, counts) {
  if (!counts.length) return card(title, "Nothing.");
  const largest = Math.max(...counts.map(([, count]) => count));
  const row = ([name, count]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td.number", {}, integer(count)),
      element("td", { "aria-hidden": true }, bar(count / largest)),
    );
  const table = element("table.counts", {}, element("tbody", {}, counts.map(row)));
  return card(title, explanation, scrolling(title, table));
}

function figure(title, explanation, picture, ticks) {
  const caption = element("figcaption", {}, title, element("span.faint", {}, explanation));
  const axis = element(
    "div.axis",
    { "aria-hidden": true },
    ticks.map((t) => element("span", {}, t)),
  );
  return element("figure", {}, caption, picture, axis);
}

function histogram([measure, counts]) {
  const tallest = Math.log1p(Math.max(1, ...counts));
  const edge = (index) => decimal(index / counts.length);
  const labels = counts.map((count, i) => `${edge(i)} to ${edge(i + 1)}: ${integer(count)}`);
  const columns = counts.map((count, i) =>
    element("span", { "--share": Math.log1p(count) / tallest, title: labels[i] }),
  );
  const spoken = labels.filter((_, i) => counts[i] > 0).join("; ") || "No documents";
  const picture = element("div.histogram", { role: "img", "aria-label": spoken }, columns);
  return figure(...MEASURES[measure], picture, ["0", "0.5", "1"]);
}

function heatMap({ heat_map: map, langs }) {
  const measured = ["divergence", "mismatch"].filter((name) =>
    map[name].flat().some(Number.isFinite),
  );
  if (!measured.length) return null;
  const options = measured.map((name) => new Option(MEASURES[name][0], name));
  const choice = element("select", { "aria-label": "Measure" }, options);
  const table = element("table.heat-map", {});
  const draw = () => fill(table, heatRows(map, map[choice.value]));
  choice.addEventListener("change", draw);
  draw();
  const among = langs.length > map.langs.length ? ` of the ${map.langs.length} largest` : "";
  const explanation = `The mean over the documents that two languages${among} share.`;
  return card("Language by language", explanation, choice, scrolling("Heat map", table));
}

function heatRows({ langs, documents }, means) {
  const largest = Math.max(0.01, ...means.flat());
  const header = (scope) => (lang) => element("th", { scope, title: languageName(lang) }, lang);
  const cell = (a, b) => {
    if (means[a][b] === null) return element("td", {});
    const heat = {
      "--share": Math.max(0, means[a][b]) / largest,
      title: counted(documents[a][b], "document"),
    };
    return element("td.heat", heat, decimal(means[a][b]));
  };
  const row = (lang, a) =>
    element(
      "tr",
      {},
      header("row")(lang),
      langs.map((_, b) => cell(a, b)),
    );
  return [
    element("thead", {}, element("tr", {}, element("td", {}), langs.map(header("col")))),
    element("tbody", {}, langs.map(row)),
  ];
}

function convergence(trace) {
  if (trace.length < 2) return card("Convergence", "This run has no course of training to show.");
  return card(
    "Convergence",
    "Both lines should be level by the end. If they are not, raise --sweeps.",
    element(
      "div.columns",
      {},
      traceFigure(trace, "log_likelihood", "Log likelihood a token", decimal),
      traceFigure(trace, "split_share", "Split documents", (share) => percent(share, 1)),
    ),
  );
}

function traceFigure(trace, name, title, spell) {
  const values = trace.map((point) => point[name]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [trace[0], trace.at(-1)];
  const points = trace.map((point) => [
    (point.sweep - first.sweep) / (last.sweep - first.sweep),
    0.95 - (0.9 * (point[name] - low)) / (high - low || 1),
  ]);
  const frame = {
    class: "trace",
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    "aria-hidden": true,
  };
  const picture = fill(shape("svg", frame), shape("polyline", { points: points.join(" ") }));
  const course = `Ends at ${spell(last[name])}. Drawn from ${spell(low)} to ${spell(high)}.`;
  return figure(title, course, picture, [`Sweep ${first.sweep}`, integer(last.sweep)]);
}
