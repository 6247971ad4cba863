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
  const layout = version.layouts.get(referenceLang);
  const sides = [doc.versions.get(referenceLang) ?? { lang: referenceLang }, version].map(
    (own, side) => ({ ...own, blocks: (layout && doc.texts.get(layout.texts[side])) ?? {} }),
  );
  if (layout?.is_bilingual) sides[0].file = version.file;
  const placesOf = (difference) => layout?.places[difference.difference_id] ?? [null, null];
  const pair = { layout, sides, differences, placesOf };
  const isPage = differences.some(({ kind }) => ["absent", "orphan"].includes(kind));
  if (isPage) return element("section.comparison", {}, differences.map(cardIn(pair)));
  const body = layout?.rows ? alignedRows(pair) : separateRows(pair);
  return element(
    layout?.rows ? "section.comparison" : "section.comparison.independent",
    { "aria-label": `${languageName(version.lang)} beside ${languageName(referenceLang)}` },
    element("header.row", {}, sides.map(columnHeading)),
    body,
  );
}

function columnHeading(version, side) {
  const { lang, file, title } = version;
  const href = versionAddress(version);
  const role = lang === data.run.source_lang ? "source" : "reference";
  return element(
    "div",
    {},
    element("strong", {}, languageName(lang)),
    !side && element("span.faint", {}, role),
    element(
      file ? "span.path" : "span.faint",
      {},
      outsideLink(href, isolated(file ?? title ?? ""), href && icon("outside")),
    ),
  );
}

const cardIn =
  ({ sides, placesOf }) =>
  (difference) => {
    const isQuoted = placesOf(difference).map((place, side) => {
      const text = place && sides[side].blocks[place.from[0]]?.[1];
      return !text || `${place.from}` === `${place.to}` || place.from[1] >= text.length;
    });
    return differenceCard(difference, isQuoted);
  };

/** For one side, a function from a block's number to what is marked in it. */
function marksOf(differences, { placesOf }, side) {
  const spans = new Map();
  const add = (block, ...span) => spans.set(block, [...(spans.get(block) ?? []), span]);
  for (const place of differences.map((difference) => placesOf(difference)[side])) {
    for (const block of blocksOf(place)) {
      const start = block === place.from[0] ? place.from[1] : 0;
      add(block, start, block === place.to[0] ? place.to[1] : Infinity, "place");
    }
    for (const [block, start, end] of place?.words ?? []) add(block, start, end, "word");
  }
  const lacking = differences
    .filter((difference) => difference.is_literal && !difference.sides[side].quote)
    .map((difference) => difference.sides[side].line);
  return (block) => ({ spans: spans.get(block) ?? [], lacking });
}

/** A function from a side and some of its blocks' numbers to those blocks, with their marks. */
function blockDrawer(differences, pair) {
  const marks = [0, 1].map((side) => marksOf(differences, pair, side));
  return (side, numbers) => {
    const { blocks } = pair.sides[side];
    return runsOf(numbers, (number) => number in blocks).map(([isHeld, own]) =>
      isHeld
        ? own.map((number) => drawBlock(blocks[number], pair.sides[side], marks[side](number)))
        : noRoom(own.length),
    );
  };
}

const noRoom = (count) =>
  element("p.fold", {}, `${counted(count, "block")} left out to keep the page small`);

function rowOf({ sides }, contents) {
  const cell = (content, side) =>
    element(
      `div.side.${side ? "own" : "reference"}${content.length ? "" : ".empty"}`,
      { "data-lang": sides[side].lang },
      content,
    );
  return element("div.row", {}, contents.map(cell));
}

/** A translation: every block faces its counterpart, and the stretches with no difference fold. */
function alignedRows(pair) {
  const { layout, sides, differences, placesOf } = pair;
  const rows = layout.rows.flatMap(([a, aCount, b, bCount, times]) =>
    range(0, times).map((n) => ({
      blocks: [range(a + n * aCount, aCount), range(b + n * bCount, bCount)],
      cards: [],
    })),
  );
  const rowNumbers = [0, 1].map(
    (side) => new Map(rows.flatMap((row, n) => row.blocks[side].map((block) => [block, n]))),
  );
  const placeless = [];
  for (const difference of differences) {
    const both = placesOf(difference).map((place, side) =>
      blocksOf(place).map((block) => rowNumbers[side].get(block)),
    );
    const touched = [...new Set(both.flat())].sort((a, b) => a - b);
    (rows[touched[0]]?.cards ?? placeless).push(cardIn(pair)(difference));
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
  const draw = (row) => [
    row.cards,
    rowOf(pair, [blocks(0, row.blocks[0]), blocks(1, row.blocks[1])]),
  ];
  const drawSome = (own) => [
    own.slice(0, ROWS_AT_ONCE).map(draw),
    own.length > ROWS_AT_ONCE && foldOf(own.slice(ROWS_AT_ONCE)),
  ];
  const foldOf = (own) => {
    const label = own[0].differs
      ? `${counted(own.length, "more block")} of this difference`
      : `${counted(own.length, "block")} with nothing flagged`;
    const texts = own.flatMap((row) => row.blocks[0]).map((block) => sides[0].blocks[block]);
    const heading = texts.findLast(([kind]) => kind === "heading")?.[1];
    return fold(label, () => drawSome(own), heading && element("bdi.faint", {}, heading));
  };
  const stateOf = (row) => {
    if (!row.blocks.every((own, side) => own.every((block) => block in sides[side].blocks))) {
      return row.cards.length ? "seen" : "cut";
    }
    return row.isSeen || row.cards.length || unfolded.all ? "seen" : `folded ${row.differs}`;
  };
  const stretch = ([state, own]) => {
    if (state === "cut") return noRoom(own.length);
    return state === "seen" || own.length === 1 ? own.map(draw) : foldOf(own);
  };
  return [placeless, runsOf(rows, stateOf).map(stretch)];
}

/** Independent articles: each difference with its own blocks, and then both texts as they are. */
function separateRows(pair) {
  const { layout, sides, differences, placesOf } = pair;
  const hunk = (difference) => {
    const blocks = blockDrawer([difference], pair);
    const contents = placesOf(difference).map((place, side) => {
      // To judge what an article is about, or what does not belong in it, takes its opening.
      const isOfWhole = difference.kind === "different_subject";
      const needsOpening = isOfWhole || (!place && !["gap", "conflict"].includes(difference.kind));
      const opening = needsOpening
        ? range(0, Math.min(BLOCKS_AT_FIRST, layout?.sizes[side] ?? 0))
        : [];
      const numbers = [...new Set([...opening, ...blocksOf(place)])];
      if (!(numbers[0] in sides[side].blocks)) return [];
      const rest = numbers.slice(BLOCKS_AT_FIRST);
      if (rest.length < 2) return blocks(side, numbers);
      const more = fold(counted(rest.length, "more block"), () => blocks(side, rest));
      return [blocks(side, numbers.slice(0, BLOCKS_AT_FIRST)), more];
    });
    return [cardIn(pair)(difference), contents.some((own) => own.length) && rowOf(pair, contents)];
  };
  const whole = () => {
    const blocks = blockDrawer(differences, pair);
    return rowOf(
      pair,
      [0, 1].map((side) => blocks(side, range(0, layout.sizes[side]))),
    );
  };
  if (!layout) {
    return [
      differences.map(hunk),
      element("p.fold", {}, "The text was left out to keep the page small"),
    ];
  }
  const isOpen = unfolded.all || !differences.length;
  const label = "Both versions in full";
  return [
    differences.map(hunk),
    isOpen ? [element("p.fold", {}, label), whole()] : fold(label, whole),
  ];
}
