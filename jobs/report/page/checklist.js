// One language's work as a Markdown checklist, to paste into a tracker.

// GitHub takes so many characters in an issue or a comment.
const LONGEST_ISSUE = 65536;
// Hundreds of pages that could be translated would bury the few that are wrong.
const MOST_TO_TRANSLATE = 25;

/** A backslash would not stop a mention or a link, but a space of no width does. */
function markdownText(text) {
  return oneLine(text)
    .replace(/[\\`*_~[\]<>&|$!]/g, "\\$&")
    .replace(/[@#]|:(?=\/\/)|\bwww(?=\.)/gi, "$&&#8203;");
}

function markdownLink(text, href) {
  const encoded = (sign) => `%${sign.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const target = href?.replace(/[\0- ()<>\\`"\x7f]/g, encoded);
  return target ? `[${markdownText(text)}](${target})` : markdownText(text);
}

function checklistItem({ version, own }, hasDetails) {
  const left = own.filter((difference) => verdictOn(difference) !== "false alarm");
  if (!left.length) return [];
  const item = `- [ ] **${markdownLink((version.file ?? version.title).trim(), versionAddress(version))}**`;
  if (PAGE_KINDS.includes(left[0].kind)) return [item];
  if (!hasDetails) return [`${item}: ${counted(left.length, "difference")}`];
  const detail = (difference) => {
    const { line, file } = difference;
    const place =
      file && line
        ? markdownLink(`Line ${line}`, fileAddress(file, line))
        : kindName(difference.kind);
    const { note } = reviewOf(difference);
    return `  - [ ] ${place}: ${markdownText(difference.message + (note && ` Note: ${note}`))}`;
  };
  const byLine = (a, b) => (a.line ?? 0) - (b.line ?? 0);
  return [item, ...left.sort(byLine).map(detail)];
}

/** `lists` has the entries of each list in the row's language. */
function checklist(row, lists, hasDetails) {
  const figures = figuresOf(row).map(
    ({ name, count, change }) =>
      `${name}: ${integer(count)}${change ? ` (${signed(change)})` : ""}`,
  );
  const since = data.since ? ` Changes are since ${data.since.name}.` : "";
  const section = ([list, { name, counted: column }]) => {
    const most = ["absent", "gaps"].includes(list) ? MOST_TO_TRANSLATE : Infinity;
    const entries = lists[list].slice(0, most);
    const items = entries.flatMap((entry) => checklistItem(entry, hasDetails));
    const lacking = (row[column] ?? 0) - entries.length;
    const more = lacking > 0 ? ["", `Not listed here: ${integer(lacking)} more.`] : [];
    return column && (items.length || lacking > 0)
      ? ["", `### ${name}`, "", ...items, ...more]
      : [];
  };
  return [
    `## ${markdownText(languageLabel(row.lang))}`,
    "",
    markdownText(`As of ${data.run.date}. ${figures.join(". ")}.${since}`),
    ...Object.entries(LISTS).flatMap(section),
    "",
  ].join("\n");
}

async function showChecklist(row) {
  const named = async (list) => [list, await loadList(list, row.lang)];
  const lists = Object.fromEntries(await Promise.all(Object.keys(LISTS).map(named)));
  const [text, details] = [byId("checklist-text"), byId("checklist-details")];
  details.checked = checklist(row, lists, true).length <= LONGEST_ISSUE;
  details.onchange = () => {
    text.value = checklist(row, lists, details.checked);
    const warning =
      text.value.length > LONGEST_ISSUE ? " That is more than one GitHub issue takes." : "";
    byId("checklist-size").textContent =
      `Markdown, without what you called a false alarm. ${counted(text.value.length, "character")}.${warning}`;
    byId("copy-checklist").textContent = "Copy";
  };
  details.onchange();
  byId("checklist-title").textContent = `Checklist for ${languageName(row.lang)}`;
  byId("checklist").showModal();
  text.setSelectionRange(0, 0);
  text.scrollTop = 0;
}

function setUpChecklist() {
  byId("copy-checklist").addEventListener("click", async ({ target }) => {
    try {
      await navigator.clipboard.writeText(byId("checklist-text").value);
      target.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      byId("checklist-text").select();
      target.textContent = "Press Ctrl+C";
    }
  });
}
