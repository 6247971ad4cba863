// The run's data, and the one way in which it gets into the page: as text nodes and attributes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

/** `element("p.faint", {title: "x"}, "text", child)`. Null, false and "" children are skipped. */
function element(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) setAttribute(node, name, value);
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** Null removes the attribute. The page's policy allows no `style`, so `--names` go by script. */
function setAttribute(node, name, value) {
  if (name.startsWith("--")) node.style.setProperty(name, value);
  else if (value === null || value === undefined) node.removeAttribute(name);
  else node.setAttribute(name, value);
}

const faint = (...children) => element("p.faint", {}, children);
const bar = (share) => element("span.bar", { "--share": share });

/** Users' text, kept from reordering what stands around it. */
const isolated = (text, lang) => element("bdi", { lang }, text);

function joined(items, separator) {
  return items.map((item, index) => [index > 0 && separator, item]);
}

function card(title, explanation, ...children) {
  return element("section.card", {}, element("h3", {}, title), faint(explanation), children);
}

/** A box that scrolls, and that the keyboard can therefore reach. */
function scrolling(label, child) {
  return element("div.scrolls", { tabindex: 0, role: "group", "aria-label": label }, child);
}

function button(selector, attributes, action, ...children) {
  const node = element(selector, { type: "button", ...attributes }, children);
  // The second click of a double click would land on whatever the first has put in its place.
  node.addEventListener("click", (event) => event.detail < 2 && action(event));
  return node;
}

function outsideLink(href, ...children) {
  const attributes = { href, target: "_blank", rel: "noopener noreferrer" };
  return href ? element("a", attributes, children) : element("span", {}, children);
}

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const entry of Object.entries(attributes)) setAttribute(node, ...entry);
  return node;
}

// Strokes on a grid of 16.
const ICONS = {
  logo: "M2 4h12M2 8h5c3 0 3 4 7 4M2 12h4",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  left: "M10 4L6 8l4 4",
  right: "M6 4l4 4-4 4",
  check: "M3.5 8.5l3 3 6-7",
  cross: "M4.5 4.5l7 7m0-7l-7 7",
  note: "M2.5 3.5h11v7.5h-5.5l-3 2.5v-2.5h-2.5z",
  unfold: "M5 5.5l3-3 3 3M5 10.5l3 3 3-3M3 8h1m3.5 0h1m3.5 0h1",
  download: "M8 2.5v7.5M5 7l3 3 3-3M3 13h10",
  outside: "M6 4h6v6M12 4l-8 8",
};

function icon(name) {
  const frame = shape("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true });
  return fill(frame, shape("path", { d: ICONS[name] }));
}

const isShown = (node) => node.getClientRects().length > 0;

const tasks = new Map();

/** While any such task runs, the node says that it is busy. */
async function busyWith(task, node) {
  const count = (step) => {
    tasks.set(node, (tasks.get(node) ?? 0) + step);
    setAttribute(node, "aria-busy", tasks.get(node) > 0 || null);
  };
  count(1);
  try {
    return await task();
  } finally {
    count(-1);
  }
}

/** For a screen reader alone, where others see what has happened. */
function announce(text) {
  byId("announcement").textContent = text;
}

const TOAST_MILLISECONDS = 5000;
let toastTimer;

function notify(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MILLISECONDS);
}
