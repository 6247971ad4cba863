// Steps through a report as a reviewer does, with the key P, and returns what was not to be seen.
// `expected` has, for each difference's id, its language, the words that each side must show and whether they
// are to be marked. It knows the page only by what is drawn.

const [expected, done] = arguments;
const idle = async () => {
  do await new Promise((resolve) => setTimeout(resolve));
  while (document.querySelector("[aria-busy]"));
};

function isOnScreen(range, within) {
  const box = [...range.getClientRects()].find((own) => own.width > 0);
  const hit = box && document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  return Boolean(hit) && within.contains(hit);
}

/** Whether the start of some words can be read in an element, whatever its white space. */
function shows(node, words) {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const letters = [];
  while (walker.nextNode()) {
    const { currentNode } = walker;
    for (const { index } of currentNode.data.matchAll(/\S/g)) letters.push([currentNode, index]);
  }
  const text = letters.map(([own, index]) => own.data[index]).join("");
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    const range = new Range();
    range.setStart(...letters[at]);
    range.setEnd(letters[at][0], letters[at][0].length);
    if (isOnScreen(range, node)) return true;
  }
  return false;
}

function faultsOf(id) {
  const card = document.querySelector(".difference[aria-current]");
  const message = card.querySelector(".message");
  const faults = shows(message, message.textContent.replace(/\s/g, "")) ? [] : ["message"];
  ["reference", "own"].forEach((side, n) => {
    const lang = new URLSearchParams(location.hash.split("?")[1]).get("version");
    // A conflict is also shown from its reference's side.
    const [words, isMarked] = expected[id].sides[lang === expected[id].lang ? n : 1 - n];
    const places = [`.side.${side} [data-of~="${id}"]`, `[aria-current] .quote.${side}`, ".alone"];
    const marks = [`.side.${side} .line:has(mark[data-of~="${id}"])`, `${places[1]}:has(mark)`];
    const nodes = [...document.querySelectorAll((isMarked ? marks : places).join())];
    const isMarkOf = (node) =>
      [...node.querySelectorAll("mark")].some((own) => shows(own, words.slice(0, 1)));
    const isSeen = (node) => shows(node, words) && (!isMarked || isMarkOf(node));
    if (words && !nodes.some(isSeen)) faults.push(`${side}: ${words}`);
  });
  if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");
  return faults.map((fault) => `${location.hash} ${fault}`);
}

async function walk() {
  const [faults, seen, links] = [[], new Set(), new Set()];
  const noteLinks = () => {
    for (const link of document.querySelectorAll("a[href^='#']")) links.add(link.hash);
  };
  for (const section of ["#overview", "#topics", "#changes", "#queue"]) {
    location.hash = section;
    await idle();
    noteLinks();
  }
  for (const list of [...document.querySelectorAll("#lists a")].map((link) => link.hash)) {
    location.hash = list;
    await idle();
    document.querySelector("#entries a")?.click();
    await idle();
    for (let before = null; location.hash !== before; await idle()) {
      before = location.hash;
      const id = new URLSearchParams(before.split("?")[1]).get("at");
      if (id && !seen.has(id)) faults.push(...faultsOf(id));
      if (id) seen.add(id);
      if (!document.querySelector(".comparison .line")) faults.push(`${before} has no text`);
      noteLinks();
      // At the end of the list, the key leaves the address as it is.
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "p", bubbles: true }));
    }
  }
  return { faults, seen: [...seen], links: [...links] };
}

walk().then(done, (error) => done({ faults: [error.stack], seen: [], links: [] }));
