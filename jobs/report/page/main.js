// Showing what the address names.

// Each is drawn when it is first shown.
const SHEETS = new Map([
  ["overview", drawOverview],
  ["topics", drawTopics],
]);
if (data.since) SHEETS.set("changes", drawChanges);

function followAddress() {
  const state = addressed();
  const name = SHEETS.has(state.view) ? state.view : "queue";
  const view = byId(`${name}-view`);
  for (const other of view.parentNode.children) other.hidden = other !== view;
  for (const link of document.querySelectorAll("#masthead nav a")) {
    setAttribute(link, "aria-current", link.hash.startsWith(`#${name}`) ? "page" : null);
  }
  if (name === "queue") return showQueue(state);
  if (!view.hasChildNodes()) SHEETS.get(name)(view);
  view.focus({ preventScroll: true });
  if (name === "topics") goToTopic(state.item);
}

/** After a link, Back or Forward, whatever had the focus may be gone. */
function arrive() {
  forgetReceipt();
  followAddress();
  if (!isShown(byId("queue-view")) || byId("lists").contains(document.activeElement)) return;
  if (isShown(byId("document"))) focusDocument();
  else queue.links.get(queue.current)?.focus();
}

document.title = `${data.run.name} · polydrift`;
byId("run-name").textContent = data.run.name;
byId("changes-link").hidden = !data.since;
for (const node of document.querySelectorAll("[data-icon]")) node.prepend(icon(node.dataset.icon));
history.scrollRestoration = "manual";
setUpVerdicts();
setUpQueue();
setUpChecklist();
setUpKeys();
addEventListener("hashchange", arrive);
// A window that has grown wide enough for both panes needs a document in the second.
matchMedia("(max-width: 56rem)").addEventListener("change", followAddress);
followAddress();
