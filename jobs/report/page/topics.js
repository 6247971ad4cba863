// The aligned topics, each with its words in every language and its typical documents.

async function drawTopics(view) {
  const { topics, langs, other_langs } = await loadChunk("topics");
  const search = element("input", {
    type: "search",
    id: "topic-search",
    "aria-label": "Search topics",
    placeholder: "Search whole words in any language, or titles",
    autocomplete: "off",
    dir: "auto",
  });
  const count = element("p.faint", { role: "status" });
  const cards = topics.map((topic) => topicCard(topic, langs));
  const vocabularies = topics.map(({ words, typical }) => {
    const titles = typical.map((own) => Object.values(own.titles));
    return new Set(searchWords([words, titles].flat(2).join("\n")));
  });

  function filterTopics() {
    const words = searchWords(search.value);
    const isShown = ({ topic }, index) =>
      search.value === `${topic}` || words.every((word) => vocabularies[index].has(word));
    const shown = topics.map(isShown);
    cards.forEach((card, index) => (card.hidden = !shown[index]));
    count.textContent = `${integer(shown.filter(Boolean).length)} of ${counted(topics.length, "topic")}`;
  }

  const explanation = [
    "A topic is one theme in every language. The largest come first.",
    other_langs > 0 && ` This file leaves out the ${counted(other_langs, "smaller language")}.`,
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
  const documents = typical.map((names) => element("li", {}, documentLink(names)));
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
