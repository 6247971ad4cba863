// All that is chosen stands in the address, so that it survives a reload, Back, and being sent on:
// #overview, #changes, #topics/7, or #queue/DOC_ID?version=de&at=DIFFERENCE_ID&list=gaps&lang=de.

const FILTERS = ["lang", "q", "kind", "verdict", "order"];
const PARAMETERS = ["list", ...FILTERS, "version", "at"];
const NOTHING_OPEN = { item: "", version: "", at: "" };

function addressed() {
  const [, view, item = "", query] = location.hash.match(/^#?([^/?]*)(?:\/([^?]*))?(.*)/);
  const parameters = new URLSearchParams(query);
  const state = Object.fromEntries(PARAMETERS.map((name) => [name, parameters.get(name) ?? ""]));
  try {
    return { ...state, view, item: decodeURIComponent(item) };
  } catch {
    return { ...state, view, item };
  }
}

function addressOf(state) {
  const given = PARAMETERS.filter((name) => state[name]).map((name) => [name, state[name]]);
  const item = state.item ? `/${encodeURIComponent(state.item).replaceAll("%2F", "/")}` : "";
  return `#queue${item}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

const opening = ({ doc_id, lang }) => ({ item: doc_id, version: lang, at: "" });

/** A step that Back undoes. */
function visit(changes) {
  history.pushState(null, "", addressOf({ ...addressed(), ...changes }));
  return followAddress();
}

/** A step too small for the history, such as one keystroke. */
function slide(changes) {
  noteInAddress(changes);
  return followAddress();
}

/** For what is on the screen already. */
function noteInAddress(changes) {
  const address = addressOf({ ...addressed(), ...changes });
  if (address !== location.hash) history.replaceState(null, "", address);
  byId("queue-link").href = address;
}

const listAddress = (state, list) =>
  addressOf({ ...state, ...NOTHING_OPEN, kind: "", list: list === "flagged" ? "" : list });

/** A document's name: a link, if the report holds that document. */
function documentLink(names) {
  const name = isolated(titleOf(names));
  return holds(names.doc_id)
    ? element("a", { href: addressOf({ item: names.doc_id }) }, name)
    : name;
}
