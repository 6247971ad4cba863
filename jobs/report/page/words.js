// How numbers, languages and kinds are spelled, and how a search matches.

const KINDS = {
  different_subject: "Different subject",
  extra_content: "Extra content",
  missing_content: "Missing content",
  changed_content: "Changed content",
  conflicting_facts: "Conflicting facts",
  disambiguation: "Disambiguation page",
  untranslated: "Untranslated",
  shorter: "Shorter",
  consistent: "Consistent",
};
const DIFFERENCE_KINDS = {
  missing: "Missing",
  extra: "Extra",
  changed: "Changed",
  untranslated: "Untranslated",
  conflict: "Conflict",
  different_subject: "Different subject",
  gap: "Gap",
  absent: "Not translated",
  orphan: "No source",
};
const VERDICTS = { real: "Real", "false alarm": "False alarm" };
const MEASURES = {
  priority: ["Priority", "Joins the other signals. Documents are flagged from 0.5."],
  divergence: ["Divergence", "How far apart the versions' topics are."],
  mismatch: ["Mismatch", "How far their names and numbers disagree."],
  score: ["Split score", "The chance that the versions fall into several clusters."],
};
const CHANGES = {
  drifted: "Newly drifted",
  worse: "Worse",
  improved: "Improved",
  mended: "Mended",
};

const integers = new Intl.NumberFormat("en");
const decimals = new Intl.NumberFormat("en", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  signDisplay: "negative",
});
const languageNames = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

const integer = (value) => integers.format(value);
const decimal = (value) => (value === null ? "–" : decimals.format(value));
const percent = (share, digits = 0) => `${(share * 100).toFixed(digits)}%`;
const counted = (count, noun) => `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;
const kindName = (kind) => KINDS[kind] ?? DIFFERENCE_KINDS[kind] ?? kind;
const total = (items, count) => items.reduce((sum, item) => sum + count(item), 0);

/** A wiki's code is not always a language's: `simple` is none, and `als` is not Albanian. */
function languageName(code) {
  if (code === "simple") return "Simple English";
  try {
    const isStandard = Intl.getCanonicalLocales(code)[0].toLowerCase() === code;
    return (isStandard && languageNames.of(code)) || code;
  } catch {
    return code;
  }
}

function languageLabel(code) {
  const name = languageName(code);
  return name === code ? code : `${name} (${code})`;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;

/** By most of the letters, since an Arabic paragraph may well begin with a Latin name. */
function directionOf(text) {
  const sample = text.slice(0, 2000);
  const count = (pattern) => sample.match(pattern)?.length ?? 0;
  return 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

const wordList = (words, lang) =>
  element("span.words", { lang, dir: directionOf(words.join("")) }, words.join("\u00a0· "));

/** Without case, accents or Arabic vowel signs, so that "da nang" finds Đà Nẵng. */
function folded(text) {
  const plain = { đ: "d", ß: "ss", ς: "σ", ı: "i", _: " " };
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u064b-\u065f\ufe00-\ufe0f]/g, "")
    .replace(/[đßςı_]/g, (letter) => plain[letter]);
}

/** As `search_words` in title_index.py. */
const searchWords = (text) =>
  folded(text).match(/[\p{L}\p{N}\p{M}]+/gu) ?? folded(text).match(/\S+/g) ?? [];

/** A test of whether a folded text holds every word of the query. */
function matcher(query) {
  const words = folded(query).split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

/** With control characters, and those that reorder text, spelled out. */
function oneLine(text) {
  const spelled = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\n\t]/g, " ").replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, spelled);
}
