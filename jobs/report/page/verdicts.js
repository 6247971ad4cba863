// A verdict is about a difference or, where there is none, a version. It is stored under the id of
// the one or the fingerprint of the other, so it holds in any later report until that text changes.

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

const keysOf = (subject) => subject.fingerprints ?? [subject.difference_id ?? subject.fingerprint];

function reviewOf(subject) {
  return { verdict: "", note: "", ...keysOf(subject).map(recall).find(Boolean) };
}

function review(subject, change) {
  if (!remember(keysOf(subject)[0], { ...reviewOf(subject), ...change })) atRisk = true;
}

/** Reports of earlier releases judged whole documents, and that holds for all their faults. */
function verdictOn(subject) {
  const wholes = subject.version && subject.flagged ? [subject.version, subject.version.doc] : [];
  return [subject, ...wholes].map((own) => reviewOf(own).verdict).find(Boolean) ?? "";
}

/** An entry has a verdict once each of its differences has. One real one makes it real. */
function verdictOnEntry({ version, own }) {
  const verdicts = (own.length ? own : [version]).map(verdictOn);
  if (verdicts.includes("")) return "";
  return verdicts.includes("real") ? "real" : "false alarm";
}

/** As in `top --csv`, nothing starts like a formula. */
function csvCell(value) {
  if (typeof value === "number") return value.toFixed(4);
  const text = oneLine(value).replace(/^(?=[\s'=+@-])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function exportVerdicts() {
  const subjects = [
    ...[...documents.values()].map((doc) => ({ ...doc, fingerprint: doc.fingerprints[0] })),
    ...versions.filter((version) => version.fingerprint),
    ...data.differences.map((d) => ({ ...d, title: titleOf(d.version), priority: d.confidence })),
  ];
  const rows = subjects
    .map((subject) => ({ ...subject, ...reviewOf(subject) }))
    .filter((row) => row.verdict || row.note)
    .map((row) => EXPORTED.map((column) => csvCell(row[column] ?? "")));
  if (!rows.length) return notify("Nothing to export yet. Judge a difference first.");
  const lines = [EXPORTED, ...rows].map((cells) => `${cells.join(",")}\r\n`);
  // Excel takes a file for UTF-8 only if it starts with a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: "verdicts.csv" }).click();
  atRisk = false;
  notify(`Exported ${counted(rows.length, "row")} to verdicts.csv. Pass it on with --reviewed.`);
}

function setUpVerdicts() {
  remember("probe", true);
  byId("export").addEventListener("click", exportVerdicts);
  addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
}
