// The keyboard.

async function backToList() {
  forgetReceipt();
  if (!isShown(byId("list"))) await visit(NOTHING_OPEN);
  // A search may have found only documents that are in no list.
  (queue.links.get(queue.current) ?? byId("search-results").querySelector("a"))?.focus();
}

async function startSearch() {
  const inTopics = isShown(byId("topics-view"));
  if (!inTopics && !isShown(byId("queue-view"))) {
    history.pushState(null, "", byId("queue-link").hash);
    followAddress();
  }
  forgetReceipt();
  if (!inTopics && !isShown(byId("list"))) await visit(NOTHING_OPEN);
  const field = byId(inTopics ? "topic-search" : "q");
  field.focus();
  field.select();
}

const PAGE_KEYS = {
  "/": startSearch,
  "?": () => byId("keys").showModal(),
  e: exportVerdicts,
};
// Each is told whether Shift is held.
const QUEUE_KEYS = {
  j: byHand(() => step(1)),
  k: byHand(() => step(-1)),
  p: (isBack) => byHand(() => stepDifference(isBack ? -1 : 1))(),
  r: (isForAll) => judgeAndMove("real", isForAll),
  f: (isForAll) => judgeAndMove("false alarm", isForAll),
  c: clearVerdict,
  u: undo,
  n: writeNote,
  x: () => toggleFold("all"),
};
const LIST_STEPS = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

function actionFor({ key, code, target, repeat }) {
  const inQueue = isShown(byId("queue-view"));
  if (target.matches(".note") && ["Enter", "Escape"].includes(key)) return focusDocument;
  if (inQueue && key === "Escape") return backToList;
  if (target.id === "q" && ["Enter", "ArrowDown"].includes(key)) return backToList;
  if (target.closest("#entries") && key in LIST_STEPS) return byHand(() => step(LIST_STEPS[key]));
  // In a menu, letters spell the name of an option.
  if (target.matches("select") && !["/", "?"].includes(key)) return null;
  if (target.matches("input") || !byId("single-keys").checked) return null;
  // On an Arabic or Russian keyboard, a key counts for the Latin letter in its place.
  const letter = (/^[ -~]/.test(key) ? key : code.replace("Key", "")).toLowerCase();
  // A key that is held down may move, but must not judge a whole queue.
  if (repeat && !["j", "k", "p"].includes(letter)) return letter in QUEUE_KEYS && (() => {});
  return PAGE_KEYS[letter] ?? (inQueue && QUEUE_KEYS[letter]);
}

function setUpKeys() {
  const singleKeys = byId("single-keys");
  singleKeys.checked = recall("single keys") ?? true;
  singleKeys.addEventListener("change", () => remember("single keys", singleKeys.checked));
  byId("show-keys").addEventListener("click", PAGE_KEYS["?"]);
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = !document.querySelector("dialog[open]") && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action(event.shiftKey);
  });
}
