// Giving verdicts. A key moves on once it has judged, so a receipt shows what it judged.
// A note goes to that, until the reader moves by hand. Undo goes back to it at any time.

// Each has the `subjects` of one verdict, what they had `before`, and the `address` of the first.
const judgements = [];

function judge(subjects, verdict) {
  const address = { ...addressed(), ...opening(open.version), at: subjects[0].difference_id ?? "" };
  const before = subjects.map((subject) => reviewOf(subject).verdict);
  judgements.push({ subjects, before, address });
  for (const subject of subjects) review(subject, { verdict });
  showVerdicts();
  showReceipt(subjects, verdict);
}

/** Whether a key may act on the card in hand. One that is out of sight is shown first. */
function isAtHand() {
  // A narrow window may be showing the list alone.
  if (isLoading() || !open.card || !isShown(open.card)) return false;
  if (isInSight(open.card)) return true;
  bringIntoView(open.card);
  notify("Nothing was judged: this is the difference in hand. Press the key again.");
  return false;
}

/** A key gives a verdict only where there is none. */
function judgeAndMove(verdict, isForAll) {
  if (!isAtHand()) return;
  const isLeft = ({ subject }) => open.owns(subject) && !verdictOn(subject);
  const cards = isForAll && open.cards.some(isLeft) ? open.cards.filter(isLeft) : [open.card];
  const given = verdictOn(cards[0].subject);
  if (given) return notify(`This is judged already: ${VERDICTS[given]}. Press C to clear that.`);
  judge(
    cards.map((card) => card.subject),
    verdict,
  );
  const later = open.cards.slice(open.cards.indexOf(open.card));
  const next = later.find(isLeft) ?? open.cards.find(isLeft);
  if (next) return goToCard(next);
  const ahead = queue.listed.slice(queue.listed.indexOf(queue.current) + 1);
  const distance = ahead.findIndex((entry) => !verdictOnEntry(entry)) + 1;
  if (distance) step(distance);
  else notify("Nothing is left to judge further down the list.");
}

function clearVerdict() {
  if (isAtHand() && reviewOf(open.card.subject).verdict) judge([open.card.subject], "");
}

async function undo() {
  const last = judgements.pop();
  if (!last) return notify("There is no verdict to undo.");
  last.subjects.forEach((subject, index) => review(subject, { verdict: last.before[index] }));
  forgetReceipt();
  if (!(await slide(last.address))) return;
  focusDocument();
  showVerdicts();
  notify(`Verdict taken back: ${titleOf(open.version)}`);
}

function showReceipt(subjects, verdict) {
  const [subject] = subjects;
  const outcome = VERDICTS[verdict] ?? "Not judged";
  const what = subjects.length > 1 ? counted(subjects.length, "difference") : subject.message;
  const title = titleOf(subject.version ?? subject);
  const receipt = fill(
    byId("receipt"),
    element("span.outcome", {}, verdict && icon(verdict === "real" ? "check" : "cross"), outcome),
    element("span.what", {}, element("strong", {}, isolated(title)), " ", what && messageOf(what)),
    noteField(subject),
    button("button", {}, undo, "Undo", element("kbd", { "aria-hidden": true }, "u")),
  );
  setAttribute(receipt, "data-verdict", verdict || null);
  receipt.hidden = false;
  announce(`${outcome}: ${title}.`);
}

function forgetReceipt() {
  byId("receipt").hidden = true;
}

const byHand = (move) => () => {
  forgetReceipt();
  move();
};

function writeNote() {
  if (isShown(byId("receipt"))) byId("receipt").querySelector("input").focus();
  else if (open.card && isShown(open.card)) open.card.writeNote();
}

function showVerdicts() {
  for (const card of open.cards) card.show();
  for (const entry of queue.links.keys()) {
    if (entry.version.doc_id === open.version?.doc_id) drawEntry(entry);
  }
  showProgress();
}

// Another tab of the same report has stored a verdict.
addEventListener("storage", () => {
  recalled.clear();
  for (const entry of queue.links.keys()) drawEntry(entry);
  showVerdicts();
});
