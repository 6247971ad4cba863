// One block, drawn as what it is, with marks in it. Offsets count code points, as Python's do.

const BULLET = /^(?:[-*•]|\d+[.)]) /;
// Lines of code that stay in sight around a marked one, and at the top of a block with none.
const CODE_CONTEXT = 3;
// Guessed words say nothing once they cover both so many characters and this share of a block.
const LONGEST_MARKS = 80;
const MOST_MARKED = 0.7;
// The element for each role of a span, from the innermost.
const ROLES = { word: "mark", guess: "mark", code: "code", place: "span.place" };

/** The attribute that names the differences to which some spans belong. */
const ownedBy = (spans) => ({
  "data-of": [...new Set(spans.map(([, , , id]) => id))].join(" ") || null,
});

/** Characters `from` to `to`. A span is `[start, end, role, id]`, and may overlap others. */
function markedText(characters, spans, from = 0, to = characters.length) {
  const inside = spans.filter(([start, end]) => start < to && end > from);
  const cuts = inside.flatMap((span) => span.slice(0, 2)).filter((cut) => cut > from && cut < to);
  const edges = [...new Set([from, ...cuts, to])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const start = edges[index];
    const having = (role) => inside.filter(([a, b, own]) => own === role && a <= start && end <= b);
    const wrapped = (node, [role, selector]) =>
      having(role).length ? element(selector, ownedBy(having(role)), node) : node;
    return Object.entries(ROLES).reduce(wrapped, characters.slice(start, end).join(""));
  });
}

/** Inline code is stored in order and without its place, so each is sought after the last. */
function codeSpans(text, codes) {
  const isWordAt = (index) => /\w/.test(text[index] ?? "");
  let cursor = 0;
  return codes.flatMap((code) => {
    let start = text.indexOf(code, cursor);
    while (start >= 0 && (isWordAt(start - 1) || isWordAt(start + code.length))) {
      start = text.indexOf(code, start + 1);
    }
    if (start < 0) return [];
    cursor = start + code.length;
    const first = [...text.slice(0, start)].length;
    return [[first, first + [...code].length, "code"]];
  });
}

function partsOf(characters, separator) {
  const ends = [...characters.keys()].filter((index) => characters[index] === separator);
  return [...ends, characters.length].map((end, index) => [index ? ends[index - 1] + 1 : 0, end]);
}

function lineOf(classes, spans, number, file, content) {
  const link = number && outsideLink(fileAddress(file, number), number);
  if (link) link.tabIndex = -1;
  return element(`div.line${classes}`, ownedBy(spans), element("span.gutter", {}, link), content);
}

/** `marks` has the `spans` of differences, and the `lacking` lines before which code is missing.
 * Of code, only the lines in the range `part` are drawn. */
function drawBlock([kind, text, line, detail, codes = []], { lang, file }, marks, part) {
  const characters = [...text];
  if (kind === "code") return drawCode(characters, line, file, marks, part);
  const isWhole = ([start, end, role]) => role === "place" && !start && end >= characters.length;
  const tone = marks.spans.some(isWhole) ? ".differs" : marks.spans.length ? ".touched" : "";
  const marked = total(marks.spans, ([start, end, role]) => (role === "guess" ? end - start : 0));
  const isFlooded = marked > LONGEST_MARKS && marked > MOST_MARKED * characters.length;
  const telling = marks.spans.filter(
    (span) => !isWhole(span) && !(isFlooded && span[2] === "guess"),
  );
  const spans = [...telling, ...codeSpans(text, codes)];
  const cell = (bounds) => element("span", {}, markedText(characters, spans, ...bounds));
  const content =
    kind === "row" ? partsOf(characters, "\t").map(cell) : markedText(characters, spans);
  const style = {
    heading: `.heading.level-${detail}`,
    item: BULLET.test(text) ? ".item" : ".item.bulleted",
    row: detail ? ".cells.head" : ".cells",
    image: ".image",
    entry: ".entry",
  }[kind];
  const prose = element(`div.prose${style ?? ""}`, { lang, dir: directionOf(text) }, content);
  if (kind === "entry" && detail && detail !== text)
    prose.prepend(element("div.path", {}, isolated(detail)));
  return lineOf(tone, marks.spans, line, file, prose);
}

function drawCode(characters, firstLine, file, { spans, lacking }, part = [0, Infinity]) {
  const words = spans.filter(([, , role]) => role === "word");
  const lines = partsOf(characters, "\n").map(([from, to], index) => ({
    from,
    to,
    index,
    number: firstLine && firstLine + index,
    own: spans.filter(([start, end]) => start <= to && end > from),
  }));
  const draw = ({ from, to, number, own }) => {
    const text = element("pre", { dir: "ltr" }, markedText(characters, words, from, to));
    const classes = (own.length ? ".differs" : "") + (lacking.includes(number) ? ".lacking" : "");
    return lineOf(classes, own, number, file, text);
  };
  const isMarked = ({ own, number }) => own.length > 0 || lacking.includes(number);
  const marked = [...lines.keys()].filter((index) => isMarked(lines[index]));
  const inSight = new Set(
    (marked.length ? marked : [CODE_CONTEXT]).flatMap((index) => around(index, CODE_CONTEXT)),
  );
  const stretch = ([isSeen, own]) =>
    isSeen || own.length <= CODE_CONTEXT
      ? own.map(draw)
      : fold(counted(own.length, "more line"), () => own.map(draw));
  const drawn = lines.slice(...part.map((index) => Math.max(index, 0)));
  if (!drawn.length) return null;
  const stretches = runsOf(drawn, ({ index }) => unfolded.all || inSight.has(index));
  return element(
    drawn.every(({ own }) => own.length) ? "div.code.whole" : "div.code",
    {},
    stretches.map(stretch),
  );
}

const around = (middle, reach) =>
  Array.from({ length: 2 * reach + 1 }, (_, n) => middle - reach + n);

/** Neighbours with the same key, as `[key, items]`. */
function runsOf(items, keyOf) {
  const runs = [];
  items.forEach((item, index) => {
    const key = keyOf(item, index);
    if (runs.at(-1)?.[0] === key) runs.at(-1)[1].push(item);
    else runs.push([key, [item]]);
  });
  return runs;
}

/** A bar that gives way to what `draw` returns. */
function fold(label, draw, remark) {
  const open = () => {
    const content = element("div.unfolded", { tabindex: -1 }, draw());
    bar.replaceWith(content);
    content.focus({ preventScroll: true });
  };
  const bar = button("button.fold", {}, open, icon("unfold"), element("span", {}, label), remark);
  return bar;
}
