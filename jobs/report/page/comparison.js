// A version beside its reference. Whatever comes in twos is the reference's, then the version's.

// What the reader has asked to see of the open version.
const unfolded = { all: false, hints: false };
// Rows that are shown of one long difference or of a page with none, and that one click unfolds.
const ROWS_AT_FIRST = 8;
const ROWS_AT_ONCE = 300;
// Of an independent article's long section.
const BLOCKS_AT_FIRST = 3;

const range = (start, count) => Array.from({ length: count }, (_, index) => start + index);
const blocksOf = (place) => (place ? range(place.from[0], place.to[0] - place.from[0] + 1) : []);

function drawComparison(version, referenceLang, differences) {
  const { doc } = version;
  const reference = doc.versions.get(referenceLang);
  if (version.is_absent) return drawAlone(reference, differences);
  if (!reference || reference === version) return drawAlone(version, differences);
  const layout = version.layouts.get(referenceLang);
  const texts = layout?.texts ?? [referenceLang, version.lang];
  const sides = [reference, version].map((own, n) => ({ ...own, blocks: doc.texts[texts[n]] }));
  if (layout?.is_bilingual) sides[0].file = version.file;
  const placesOf = (difference) => layout?.places[difference.difference_id] ?? [null, null];
  const pair = { layout, sides, differences, placesOf };
  return element(
    layout?.rows ? "section.comparison" : "section.comparison.independent",
    { "aria-label": `${languageName(version.lang)} beside ${languageName(referenceLang)}` },
    element(
      "header.row",
      {},
      sides.map((side, n) => columnHeading(side, !n)),
    ),
    layout?.rows ? alignedRows(pair) : separateRows(pair),
  );
}

/** A text that has nothing to stand beside: a source, an orphan, or an article in one language. */
function drawAlone(version, differences) {
  const blocks = version.doc.texts[version.lang];
  const draw = (block) => drawBlock(block, version, { spans: [], lacking: [] });
  const places = [null, null];
  return element(
    version.file ? "section.comparison.alone" : "section.comparison.alone.independent",
    {},
    element("header.row", {}, columnHeading(version, version.lang === data.run.source_lang)),
    differences.map((difference) => differenceCard(difference, places)),
    element("div.side", { "data-lang": version.lang }, inBatches(blocks, draw, blocksLeft)),
  );
}

const blocksLeft = (rest) => counted(rest.length, "more block");

/** So many items drawn, and a bar that unfolds as many again. */
function inBatches(items, draw, labelOf) {
  const rest = items.slice(ROWS_AT_ONCE);
  const more = () => inBatches(rest, draw, labelOf);
  return [items.slice(0, ROWS_AT_ONCE).map(draw), rest.length > 0 && fold(labelOf(rest), more)];
}

function columnHeading(version, isReference) {
  const { lang, file, title } = version;
  const href = versionAddress(version);
  const role = lang === data.run.source_lang ? "source" : "reference";
  return element(
    "div",
    {},
    element("strong", {}, languageName(lang)),
    isReference && element("span.faint", {}, role),
    element(
      file ? "span.path" : "span.faint",
      {},
      outsideLink(href, isolated(file ?? title ?? ""), href && icon("outside")),
    ),
  );
}

const cardIn = (pair) => (difference) => differenceCard(difference, pair.placesOf(difference));

/** For one side, a function from a block's number to what is marked in it. */
function marksOf(differences, { placesOf }, side) {
  const spans = new Map();
  for (const difference of differences) {
    const place = placesOf(difference)[side];
    const add = (block, ...span) =>
      spans.set(block, [...(spans.get(block) ?? []), [...span, difference.difference_id]]);
    for (const block of blocksOf(place)) {
      const start = block === place.from[0] ? place.from[1] : 0;
      add(block, start, block === place.to[0] ? place.to[1] : Infinity, "place");
    }
    for (const [block, start, end] of place?.words ?? []) add(block, start, end, "word");
    for (const [block, start, end] of place?.guesses ?? []) add(block, start, end, "guess");
  }
  const lacking = differences
    .filter((difference) => difference.is_literal && !difference.sides[side].quote)
    .map((difference) => difference.sides[side].line);
  return (block) => ({ spans: spans.get(block) ?? [], lacking });
}

/** A function from a side and some of its blocks' numbers to those blocks, with their marks. */
function blockDrawer(differences, pair) {
  const marks = [0, 1].map((side) => marksOf(differences, pair, side));
  return (side, numbers, lines) =>
    numbers.map((n) =>
      drawBlock(pair.sides[side].blocks[n], pair.sides[side], marks[side](n), lines),
    );
}

function rowOf({ sides }, contents, classes = "") {
  const cell = (content, side) =>
    element(
      `div.side.${SIDES[side]}${content.length ? "" : ".empty"}`,
      { "data-lang": sides[side].lang },
      content,
    );
  return element(`div.row${classes}`, {}, contents.map(cell));
}

/** The lines of a code block that a difference is about, or the line before which it lacks some. */
function linesOf(difference, pair, side, number) {
  const [, text, firstLine] = pair.sides[side].blocks[number];
  const [place, characters] = [pair.placesOf(difference)[side], [...text]];
  const lineAt = (offset) => characters.slice(0, offset).filter((own) => own === "\n").length;
  if (place) {
    const from = place.from[0] === number ? place.from[1] : 0;
    return [lineAt(from), lineAt(place.to[0] === number ? place.to[1] : Infinity) + 1];
  }
  const line = Math.min((difference.sides[side].line ?? 0) - firstLine, lineAt(Infinity) + 1);
  return [line, line];
}

/** Two code blocks, cut so that each difference's card stands right above its own lines. */
function codeRows(row, pair, blocks) {
  const hunks = row.differences
    .map((own) => [own, [0, 1].map((side) => linesOf(own, pair, side, row.blocks[side][0]))])
    .sort(([, a], [, b]) => a[0][0] - b[0][0] || a[1][0] - b[1][0]);
  let drawn = [0, 0];
  const upTo = (ends, classes) => {
    const contents = [0, 1].map((side) =>
      blocks(side, row.blocks[side], [drawn[side], ends[side]]).filter(Boolean),
    );
    drawn = drawn.map((line, side) => Math.max(line, ends[side]));
    return contents.some((own) => own.length) && rowOf(pair, contents, classes);
  };
  const hunk = ([difference, [there, here]]) => [
    upTo([there[0], here[0]], ".context"),
    cardIn(pair)(difference),
    upTo([there[1], here[1]], ""),
  ];
  return [hunks.map(hunk), upTo([Infinity, Infinity], ".context")];
}

/** A translation: every block faces its counterpart, and the stretches with no difference fold. */
function alignedRows(pair) {
  const { layout, sides, differences, placesOf } = pair;
  const rows = layout.rows.flatMap(([a, aCount, b, bCount, times]) =>
    range(0, times).map((n) => ({
      blocks: [range(a + n * aCount, aCount), range(b + n * bCount, bCount)],
      differences: [],
    })),
  );
  const rowNumbers = [0, 1].map(
    (side) => new Map(rows.flatMap((row, n) => row.blocks[side].map((block) => [block, n]))),
  );
  const placeless = [];
  for (const difference of differences) {
    const both = placesOf(difference).map((place, side) =>
      blocksOf(place).flatMap((block) => rowNumbers[side].get(block) ?? []),
    );
    const touched = [...new Set(both.flat())].sort((a, b) => a - b);
    (rows[touched[0]]?.differences ?? placeless).push(difference);
    for (const n of touched) rows[n].differs = true;
    const firsts = both.flatMap((own) =>
      own.slice(0, touched.length > 2 * ROWS_AT_FIRST ? ROWS_AT_FIRST : Infinity),
    );
    for (const n of firsts.flatMap((own) => around(own, 1))) if (rows[n]) rows[n].isSeen = true;
  }
  if (placeless.length === differences.length) {
    for (const row of rows.slice(0, ROWS_AT_FIRST)) row.isSeen = true;
  }

  const blocks = blockDrawer(differences, pair);
  const isCode = (own, side) => own.length === 1 && sides[side].blocks[own[0]][0] === "code";
  const draw = (row) =>
    row.differences.length && row.blocks.every(isCode)
      ? codeRows(row, pair, blocks)
      : [
          row.differences.map(cardIn(pair)),
          rowOf(pair, [blocks(0, row.blocks[0]), blocks(1, row.blocks[1])]),
        ];
  const labelOf = (own) =>
    own[0].differs
      ? `${blocksLeft(own)} of this difference`
      : `${counted(own.length, "block")} with nothing flagged`;
  const foldOf = (own) => {
    const texts = own.flatMap((row) => row.blocks[0]).map((block) => sides[0].blocks[block]);
    const heading = texts.findLast(([kind]) => kind === "heading")?.[1];
    const remark = heading && element("bdi.faint", {}, heading);
    return fold(labelOf(own), () => inBatches(own, draw, labelOf), remark);
  };
  const stateOf = (row) => (row.isSeen || unfolded.all ? "seen" : `folded ${row.differs}`);
  const stretch = ([state, own]) =>
    state === "seen" || own.length === 1 ? own.map(draw) : foldOf(own);
  return [placeless.map(cardIn(pair)), runsOf(rows, stateOf).map(stretch)];
}

/** Independent articles: each difference with its own blocks, and then both texts as they are. */
function separateRows(pair) {
  const { sides, differences, placesOf } = pair;
  const hunk = (difference) => {
    const blocks = blockDrawer([difference], pair);
    const contents = placesOf(difference).map((place, side) => {
      // To judge what an article is about, or what does not belong in it, takes its opening.
      const isOfWhole = difference.kind === "different_subject";
      const needsOpening = isOfWhole || (!place && !["gap", "conflict"].includes(difference.kind));
      const opening = needsOpening ? Math.min(BLOCKS_AT_FIRST, sides[side].blocks.length) : 0;
      const numbers = [...new Set([...range(0, opening), ...blocksOf(place)])];
      const rest = numbers.slice(BLOCKS_AT_FIRST);
      if (rest.length < 2) return blocks(side, numbers);
      const more = fold(blocksLeft(rest), () => blocks(side, rest));
      return [blocks(side, numbers.slice(0, BLOCKS_AT_FIRST)), more];
    });
    return [cardIn(pair)(difference), contents.some((own) => own.length) && rowOf(pair, contents)];
  };
  const whole = () => {
    const blocks = blockDrawer(differences, pair);
    const column = (own, side) =>
      inBatches(range(0, own.blocks.length), (n) => blocks(side, [n]), blocksLeft);
    return rowOf(pair, sides.map(column));
  };
  const isOpen = unfolded.all || !differences.length;
  const label = "Both versions in full";
  return [
    differences.map(hunk),
    isOpen ? [element("p.fold", {}, label), whole()] : fold(label, whole),
  ];
}
