// The page's tables, joined. Any record may have found no room, so none is taken for granted.

const documents = new Map();

function documentNamed(doc_id) {
  if (!documents.has(doc_id)) {
    documents.set(doc_id, { doc_id, versions: new Map(), texts: new Map(), fingerprints: [] });
  }
  return documents.get(doc_id);
}

function versionNamed({ doc_id, lang }) {
  const doc = documentNamed(doc_id);
  if (!doc.versions.has(lang)) {
    doc.versions.set(lang, { doc, doc_id, lang, faults: 0, differences: [], layouts: new Map() });
  }
  return doc.versions.get(lang);
}

for (const record of data.documents) Object.assign(documentNamed(record.doc_id), record);
for (const record of data.versions) Object.assign(versionNamed(record), record);
for (const record of data.profiles) versionNamed(record).profile = record;
for (const record of data.layouts) versionNamed(record).layouts.set(record.reference_lang, record);
for (const { doc_id, text, blocks } of data.blocks) {
  const { texts } = documentNamed(doc_id);
  texts.set(text, Object.assign(texts.get(text) ?? {}, blocks));
}
for (const difference of data.differences) {
  const version = (difference.version = versionNamed(difference));
  version.differences.push(difference);
  // A page that one language lacks is known by the other side alone.
  const [source, own] = difference.sides;
  if (difference.kind === "absent") Object.assign(version, { title: source.quote, isAbsent: true });
  if (difference.kind === "orphan") Object.assign(version, { title: own.quote, file: own.file });
}

const versions = [...documents.values()].flatMap((doc) => [...doc.versions.values()]);
const titleOf = (version) => version.title || version.doc.title || version.doc_id;
const pathOf = (version) =>
  (version.isAbsent ? version.differences[0].sides[0].file : version.file) ?? version.doc_id;

const isOfKind = (kind) => (difference) => difference.kind === kind;
const isHint = ({ flagged, kind }) => !flagged && !["gap", "absent", "orphan"].includes(kind);
const byPriority = (version) => (version.change ? 1 : 0) + (version.refitted ?? version.priority);
const byWorth = (_, own) => total(own, ({ size, confidence }) => size * confidence);

// Each list has the versions with a difference that it `owns`, by `weight`. `counted` is the column
// of the overview that says how many the whole run has.
const LISTS = {
  flagged: { name: "To fix", owns: (d) => d.flagged, weight: byPriority, counted: "flagged" },
  gaps: { name: "Gaps", owns: isOfKind("gap"), weight: byWorth, counted: "gaps" },
  absent: { name: "Absent", owns: isOfKind("absent"), weight: byWorth, counted: "absent" },
  orphans: { name: "Orphans", owns: isOfKind("orphan"), weight: byWorth, counted: "orphans" },
  unflagged: { name: "Unflagged", owns: isHint, weight: byPriority },
};

const isUnflagged = ({ doc, flagged, priority, lang }) =>
  doc.is_queued &&
  !flagged &&
  priority !== undefined &&
  (data.filters.lang ?? [lang]).includes(lang);

for (const list of Object.values(LISTS)) {
  list.entries = versions
    .map((version) => ({ version, own: version.differences.filter(list.owns) }))
    .filter(({ version, own }) => (list === LISTS.unflagged ? isUnflagged(version) : own.length))
    .map((entry) => ({ ...entry, weight: list.weight(entry.version, entry.own) }))
    .sort((a, b) => b.weight - a.weight);
}

const entriesIn = (list, lang) =>
  LISTS[list].entries.filter(({ version }) => !lang || version.lang === lang);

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
