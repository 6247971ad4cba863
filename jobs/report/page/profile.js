// Below the differences: the document's scores, and the topics, words and tone of both versions.

const SLIGHT_SHARE = 0.05;

function profileOf(version, referenceLang) {
  const { doc } = version;
  const both = [doc.versions.get(referenceLang), version].filter((own) => own && !own.is_absent);
  if (!doc.kind) return null;
  const measure = ([name, [label, meaning]]) =>
    element(
      "div",
      { title: meaning },
      element("dt", {}, label),
      element("dd", {}, decimal(doc[name])),
    );
  const column = (own) =>
    element(
      "div",
      {},
      data.run.has_topics && [
        element("h4", {}, `Topics in ${languageName(own.lang)}`),
        topicShares(own),
      ],
      anchors(own),
      own.tone && toneOf(own),
    );
  return element(
    "section.card.profile",
    {},
    element("h3", {}, data.run.has_topics ? "Scores and topics" : "Scores"),
    element(
      "dl.measures",
      {},
      Object.entries(MEASURES)
        .filter(([name]) => doc[name] !== null)
        .map(measure),
    ),
    toneSentence(doc.tone),
    element("div.columns", {}, both.map(column)),
  );
}

function toneSentence(tone) {
  if (!tone || tone.gap === null) return null;
  const [high, low] = [tone.most_positive_lang, tone.most_negative_lang];
  return faint(
    `The ${high} version is ${tone.gap.toFixed(1)} standard deviations more positive than the ` +
      `${low} version. Take it as a lead to read.`,
  );
}

const WORDS_OF_A_TOPIC = 4;

function topicShares({ lang, topics }) {
  const wordsOf = (number) => {
    const topic = open.topics.topics.find((own) => own.topic === number);
    return (topic?.words[open.topics.langs.indexOf(lang)] ?? []).slice(0, WORDS_OF_A_TOPIC);
  };
  const row = ([topic, share], words) =>
    element(
      share < SLIGHT_SHARE ? "li.slight" : "li",
      {},
      element(
        "a",
        {
          href: `#topics/${topic}`,
          title: `Topic ${topic}: ${words.join(", ")}`,
          dir: directionOf(words.join("")),
        },
        words.length ? wordList(words, lang) : `Topic ${topic}`,
      ),
      bar(share),
      element("span.number", {}, percent(share)),
    );
  return topics.length
    ? element(
        "ul.shares",
        {},
        topics.map((own) => row(own, wordsOf(own[0]))),
      )
    : faint("Too few words.");
}

function clue(heading, ...children) {
  return [element("h4", {}, heading), element("p", {}, children)];
}

function anchors({ lang, unmatched = [], shared = [] }) {
  return [
    unmatched.length > 0 && clue("Words with no counterpart", wordList(unmatched, lang)),
    shared.length > 0 && clue("Words that another version shares", wordList(shared, lang)),
  ];
}

function toneOf({ lang, tone: { standard, reason, words } }) {
  if (standard === null)
    return clue("Tone", `None: ${reason ?? "too few views"}`.replaceAll("_", " "));
  const signed = words.map(([word, isPositive]) => [isPositive ? "+" : "−", isolated(word, lang)]);
  const side = standard < 0 ? "below" : "above";
  const distance = `${Math.abs(standard).toFixed(1)} standard deviations ${side} the usual`;
  return clue("Tone", distance, words.length > 0 && [": ", joined(signed, ", ")]);
}
