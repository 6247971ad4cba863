// Documents and lists, once loaded. A list has its own short record of each version.

const heldNumbers = data.held && new Map(data.held.map((docId, number) => [docId, number]));
const holds = (docId) => heldNumbers?.has(docId) ?? true;

function joinedDocument(record) {
  const present = record.versions.filter((version) => !version.is_absent);
  const titles = Object.fromEntries(present.map(({ lang, title }) => [lang, title]));
  const versions = new Map(record.versions.map((version) => [version.lang, version]));
  const doc = { ...record, titles, versions };
  for (const version of versions.values()) {
    const { doc_id } = doc;
    const { lang } = version;
    const own = doc.layouts.filter((layout) => layout.lang === lang);
    const layouts = new Map(own.map((layout) => [layout.reference_lang, layout]));
    Object.assign(version, { doc, doc_id, titles, layouts });
    for (const d of version.differences) Object.assign(d, { version, doc_id, lang });
  }
  return doc;
}

/** Undefined if the report does not hold it. */
async function loadDocument(docId) {
  if (!holds(docId)) return undefined;
  const byIds = (records) => new Map(records.map((own) => [own.doc_id, joinedDocument(own)]));
  const number = heldNumbers?.get(docId) ?? shardOf(docId);
  return (await loadChunk(`documents/${number}`, byIds)).get(docId);
}

function joinedEntry({ own, document_fingerprints, ...version }) {
  version.doc = { fingerprints: document_fingerprints };
  for (const difference of own) difference.version = version;
  return { version, own };
}

/** The weightiest first. Each entry has a `version`, and its `own` differences of that list. */
async function loadList(list, lang) {
  const { chunks: names, totals } = data.lists[list];
  if (lang && !Object.hasOwn(totals, lang)) return [];
  const entries = await loadChunk(names[lang] ?? `lists/${list}`, (own) => own.map(joinedEntry));
  return lang ? entries.filter(({ version }) => version.lang === lang) : entries;
}

const lengthOf = (list, lang) =>
  total(Object.entries(data.lists[list].totals), ([own, n]) => (!lang || own === lang ? n : 0));

const isSameVersion = (a, b) => a?.doc_id === b?.doc_id && a?.lang === b?.lang;

/** In the language that is chosen in the queue, or else in one of the browser's. */
function titleOf({ titles, title, doc_id }) {
  const spoken = navigator.languages.flatMap((tag) => [tag, tag.toLowerCase(), tag.split("-")[0]]);
  // Wikipedia's Simple English has a code of its own.
  if (spoken.includes("en")) spoken.push("simple");
  const lang = [queue.lang, ...spoken].find((own) => Object.hasOwn(titles, own) && titles[own]);
  return titles[lang] || title || Object.values(titles)[0] || doc_id;
}

const hasOtherTitle = (version) => version.title && version.title !== titleOf(version);
const pathOf = (version) => version.file ?? version.doc_id;

const PAGE_KINDS = ["absent", "orphan"];
const isOfKind = (kind) => (difference) => difference.kind === kind;
const isHint = ({ flagged, kind }) => !flagged && !["gap", ...PAGE_KINDS].includes(kind);

// Each list has the versions with a difference that it `owns`. `counted` is the column of the
// overview that says how many the whole run has.
const LISTS = {
  flagged: { name: "To fix", owns: (d) => d.flagged, counted: "flagged" },
  gaps: { name: "Gaps", owns: isOfKind("gap"), counted: "gaps" },
  absent: { name: "Absent", owns: isOfKind("absent"), counted: "absent" },
  orphans: { name: "Orphans", owns: isOfKind("orphan"), counted: "orphans" },
  unflagged: { name: "Unflagged", owns: isHint },
};

/** Where a file is on the web, given --repo-url. */
function fileAddress(file, line) {
  if (!data.repo_url || !file) return null;
  const path = file.split("/").map(encodeURIComponent).join("/");
  const pattern = line ? data.repo_url : data.repo_url.replace(/#.*\{line\}.*/, "");
  return pattern.replace(/\{(file|line)\}/g, (_, name) => (name === "file" ? path : (line ?? 1)));
}

const versionAddress = (version) => fileAddress(version?.file) ?? version?.url;

/** Of one side of a difference: its line, or else the revision that was read. */
function placeAddress(difference, side) {
  const { file, line } = difference.sides[side];
  const lang = side ? difference.lang : difference.reference_lang;
  return fileAddress(file, line) ?? difference.version.doc.versions.get(lang)?.url;
}

/** What a single file has to say of the documents that it does not hold. */
function leftOutSentence() {
  const leftOut = data.held ? data.n_documents - data.held.length : 0;
  if (!leftOut) return null;
  return [
    `This file holds ${counted(data.held.length, "document")}, and leaves out ${integer(leftOut)}. `,
    "With a folder as ",
    element("code", {}, "--out"),
    ", the report holds them all.",
  ];
}
