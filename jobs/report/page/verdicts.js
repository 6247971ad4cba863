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

// A list asks for thousands of keys at each keystroke of a search.
const recalled = new Map();

function recall(key) {
  try {
    if (!recalled.has(key))
      recalled.set(key, JSON.parse(localStorage.getItem(STORAGE_PREFIX + key)));
  } catch {
    recalled.set(key, null);
  }
  return unstored.get(key) ?? recalled.get(key);
}

function storedKeys() {
  try {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX));
    return [...unstored.keys(), ...own.map((key) => key.slice(STORAGE_PREFIX.length))];
  } catch {
    return [...unstored.keys()];
  }
}

/** Whether the value will outlast the page. */
function remember(key, value) {
  try {
    localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
    recalled.delete(key);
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
  const value = { ...reviewOf(subject), ...change, doc_id: subject.doc_id };
  if (!remember(keysOf(subject)[0], value)) atRisk = true;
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

/** A verdict names its document, but for those of earlier releases, which the lists find. */
async function reviewedDocuments() {
  const lists = await Promise.all(Object.keys(LISTS).map((list) => loadList(list, "")));
  const isReviewed = (subject) => keysOf(subject).some(recall);
  const docIds = new Set([
    ...storedKeys().flatMap((key) => recall(key)?.doc_id ?? []),
    ...lists
      .flat()
      .filter(({ version, own }) => [version.doc, version, ...own].some(isReviewed))
      .map(({ version }) => version.doc_id),
  ]);
  return (await Promise.all([...docIds].sort().map(loadDocument))).filter(Boolean);
}

async function exportVerdicts() {
  const documents = await busyWith(reviewedDocuments, byId("export"));
  const versions = documents.flatMap((doc) => [...doc.versions.values()]);
  // A conflict that neither version wins stands in both.
  const all = versions.flatMap((version) => version.differences);
  const differences = [...new Map(all.map((d) => [d.difference_id, d])).values()];
  const subjects = [
    ...documents.map((doc) => ({ ...doc, title: titleOf(doc), fingerprint: doc.fingerprints[0] })),
    ...versions.filter((version) => version.fingerprint),
    ...differences.map((d) => ({ ...d, title: d.version.title, priority: d.confidence })),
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
