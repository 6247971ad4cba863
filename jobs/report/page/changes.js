// What is new since an earlier run.

function drawChanges(view) {
  const { name, counts, changes } = data.since;
  const explanation =
    "Two runs never agree exactly, so only documents whose text or links changed count as news.";
  const group = ([change, title]) => {
    const listed = changes.filter((row) => row.change === change);
    const count = counts[change] ?? 0;
    const some = listed.length < count ? `; these are the first ${listed.length}` : "";
    return card(
      title,
      `${counted(count, "document")}${some}.`,
      count > 0 && scrolling(title, changesTable(listed)),
    );
  };
  fill(
    view,
    element("div", {}, element("h2", {}, "Changes since ", isolated(name)), faint(explanation)),
    Object.entries(CHANGES).map(group),
  );
}

function changesTable(changes) {
  const headers = ["Document", "Kind", "Changed in", "Priority before", "Priority now"];
  const row = (change) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        Object.keys(change.titles).length ? documentLink(change) : isolated(change.title),
      ),
      [
        kindName(change.kind),
        change.changed_langs.join(", "),
        decimal(change.old_priority),
        decimal(change.new_priority),
      ].map((text) => element("td", {}, text)),
    );
  return element(
    "table.changes",
    {},
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        headers.map((h) => element("th", { scope: "col" }, h)),
      ),
    ),
    element("tbody", {}, changes.map(row)),
  );
}
