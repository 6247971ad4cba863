// Showing what the address names.

// Each is drawn when it is first shown.
const SHEETS = new Map([
  ["overview", drawOverview],
  ["topics", drawTopics],
]);
if (data.since) SHEETS.set("changes", drawChanges);

let visits = 0;

/** Resolves once it is drawn, to whether no later step has overtaken this one. */
async function followAddress() {
  const visit = ++visits;
  const isLatest = () => visit === visits;
  const state = addressed();
  const name = SHEETS.has(state.view) ? state.view : "queue";
  const view = byId(`${name}-view`);
  for (const other of view.parentNode.children) other.hidden = other !== view;
  for (const link of document.querySelectorAll("#masthead nav a")) {
    setAttribute(link, "aria-current", link.hash.startsWith(`#${name}`) ? "page" : null);
  }
  const show = () => (name === "queue" ? showQueue(state, isLatest) : showSheet(name, state));
  await busyWith(show, byId("main"));
  return isLatest();
}

async function showSheet(name, state) {
  const view = byId(`${name}-view`);
  // Its titles are in the language that is chosen in the queue.
  if (view.titleLang !== queue.lang) await SHEETS.get(name)(view);
  view.titleLang = queue.lang;
  view.focus({ preventScroll: true });
  if (name === "topics") goToTopic(state.item);
}

/** After a link, Back or Forward, whatever had the focus may be gone. */
async function arrive() {
  forgetReceipt();
  if (!(await followAddress())) return;
  if (!isShown(byId("queue-view")) || byId("lists").contains(document.activeElement)) return;
  if (isShown(byId("document"))) focusDocument();
  else queue.links.get(queue.current)?.focus();
}

document.title = `${data.run.name} · polydrift`;
byId("run-name").textContent = data.run.name;
byId("changes-link").hidden = !data.since;
byId("topics-link").hidden = !data.run.has_topics;
for (const node of document.querySelectorAll("[data-icon]")) node.prepend(icon(node.dataset.icon));
history.scrollRestoration = "manual";
setUpVerdicts();
setUpQueue();
setUpChecklist();
setUpKeys();
addEventListener("hashchange", arrive);
// A window that has grown wide enough for both panes needs a document in the second.
narrowWindow.addEventListener("change", followAddress);
followAddress();
