// The aligned topics, each with its words in every language and its typical documents.

function drawTopics(view) {
  const { topics, langs, total: nTopics, other_langs } = data.topics;
  const search = element("input", {
    type: "search",
    id: "topic-search",
    "aria-label": "Search topics",
    placeholder: "Search words in any language, or titles",
    autocomplete: "off",
    dir: "auto",
  });
  const count = element("p.faint", { role: "status" });
  const cards = topics.map((topic) => topicCard(topic, langs));
  const texts = topics.map((topic) => folded([topic.words, topic.typical].flat(2).join("\n")));

  function filterTopics() {
    const matches = matcher(search.value);
    const isShown = (topic, index) => search.value === `${topic.topic}` || matches(texts[index]);
    const shown = topics.map(isShown);
    cards.forEach((card, index) => (card.hidden = !shown[index]));
    count.textContent = `${integer(shown.filter(Boolean).length)} of ${counted(nTopics, "topic")}`;
  }

  const explanation = [
    "A topic is one theme in every language. The largest come first.",
    other_langs > 0 && ` The page had no room for the ${counted(other_langs, "smaller language")}.`,
    topics.length < nTopics && " The smallest topics found no room.",
  ];
  fill(
    view,
    element("div", {}, element("h2", {}, "Topics"), faint(explanation)),
    search,
    count,
    element("div", { id: "topic-list" }, cards),
  );
  search.addEventListener("input", filterTopics);
  filterTopics();
}

function topicCard({ topic, share, words, typical }, langs) {
  const line = (lang, index) =>
    words[index].length > 0 && [
      element("dt.faint", { title: languageName(lang) }, lang),
      element("dd", {}, wordList(words[index], lang)),
    ];
  const documents = typical.map((names) => element("li", {}, documentLink(...names)));
  return element(
    "section.card.topic",
    { id: `topic-${topic}`, tabindex: -1 },
    element(
      "div",
      {},
      element("h3", {}, `Topic ${topic}`),
      faint(`${percent(share, 1)} of the text`),
    ),
    element("dl", {}, langs.map(line)),
    documents.length > 0 &&
      element("div", {}, faint("Typical documents"), element("ul", {}, documents)),
  );
}

function goToTopic(topic) {
  const card = byId(`topic-${topic}`);
  if (card?.hidden) {
    byId("topic-search").value = "";
    byId("topic-search").dispatchEvent(new Event("input"));
  }
  card?.focus();
  card?.scrollIntoView({ block: "center" });
}
