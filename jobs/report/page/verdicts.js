// A verdict is about a document, a version or a difference. It is stored under the fingerprint of
// the first two or the id of the last, so it holds in any later report until that text changes.

const STORAGE_PREFIX = "polydrift:";
const EXPORTED = [
  ...["doc_id", "title", "verdict", "note", "priority", "kind", "fingerprint"],
  ...["lang", "difference_id", "message"],
];

// What the browser refused to store, and whether any of it has yet to be exported.
const unstored = new Map();
let atRisk = false;

function recall(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(STORAGE_PREFIX + key));
  } catch {
    return null;
  }
}

/** Whether the value will outlast the page. */
function remember(key, value) {
  try {
    localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
    return true;
  } catch {
    unstored.set(key, value);
    byId("unsaved").hidden = false;
    return false;
  }
}

const keyOf = (subject) => subject.difference_id ?? subject.fingerprint;

function reviewOf(subject) {
  const former = subject.former_fingerprint;
  return { verdict: "", note: "", ...(recall(keyOf(subject)) ?? (former && recall(former))) };
}

function review(subject, change) {
  if (!remember(keyOf(subject), { ...reviewOf(subject), ...change })) atRisk = true;
}

/** A document's own verdict, or else that of its flagged differences once each has one. */
function verdictOn(entry) {
  const { verdict } = reviewOf(entry);
  if (verdict || !entry.detail || entry.detail.unlisted.flagged) return verdict;
  const { versions, differences } = entry.detail;
  const ofVersion = (lang) => reviewOf(versions.find((v) => v.lang === lang) ?? {}).verdict;
  const verdicts = differences
    .filter((difference) => difference.flagged)
    .map((difference) => reviewOf(difference).verdict || ofVersion(difference.lang));
  if (!verdicts.length || verdicts.includes("")) return "";
  return verdicts.includes("real") ? "real" : "false alarm";
}

/** The control with which one version or difference of a document is judged. */
function verdictChoice(entry, subject, name) {
  const options = Object.entries({ "": "Not judged", real: "Real", "false alarm": "False alarm" });
  const choice = element(
    "select.choice",
    { "aria-label": `Verdict on ${name}` },
    options.map(([value, label]) => new Option(label, value)),
  );
  choice.show = () => (choice.value = reviewOf(subject).verdict);
  choice.show();
  choice.addEventListener("change", () => {
    review(subject, { verdict: choice.value });
    drawEntry(entry);
    showProgress();
  });
  return choice;
}

function showProgress() {
  const judged = entries.filter(verdictOn).length;
  byId("judged").textContent = `${integer(judged)} of ${integer(data.queue.length)} judged`;
  Object.assign(byId("progress"), { max: data.queue.length || 1, value: judged });
}

/** As in `top --csv`: control characters are spelled out, and nothing starts like a formula. */
function csvCell(value) {
  if (typeof value === "number") return value.toFixed(4);
  const spelled = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = value
    .replace(/[\n\t]/g, " ")
    .replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, spelled)
    .replace(/^(?=[\s'=+@-])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function exportVerdicts() {
  const withParts = (entry) => {
    const { doc_id, title, detail } = entry;
    const parts = [...(detail?.versions ?? []), ...(detail?.differences ?? [])];
    return [entry, ...parts.map((part) => ({ doc_id, title, ...part }))];
  };
  const rows = entries
    .flatMap(withParts)
    .map((subject) => ({ ...subject, ...reviewOf(subject) }))
    .filter((row) => row.verdict || row.note)
    .map((row) => EXPORTED.map((column) => csvCell(row[column] ?? "")));
  const lines = [EXPORTED, ...rows].map((cells) => `${cells.join(",")}\r\n`);
  // Excel takes a file for UTF-8 only if it starts with a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: "verdicts.csv" }).click();
  atRisk = false;
  announce(`Exported ${counted(rows.length, "row")}.`);
}

function setUpVerdicts() {
  remember("probe", true);
  showProgress();
  byId("export").addEventListener("click", exportVerdicts);
  addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
}
