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

/** Only what can be seen is judged: a narrow window may be showing the list alone. */
function judgeAndMove(verdict, isForAll) {
  if (!open.card || !isShown(open.card)) return;
  const isLeft = ({ subject }) => open.owns(subject) && !verdictOn(subject);
  const cards = isForAll && open.cards.some(isLeft) ? open.cards.filter(isLeft) : [open.card];
  judge(
    cards.map((card) => card.subject),
    verdict,
  );
  const later = open.cards.slice(open.cards.indexOf(open.card));
  const next = later.find(isLeft) ?? open.cards.find(isLeft);
  if (next) goToCard(next);
  else step(1);
}

function undo() {
  const last = judgements.pop();
  if (!last) return notify("There is no verdict to undo.");
  last.subjects.forEach((subject, index) => review(subject, { verdict: last.before[index] }));
  forgetReceipt();
  slide(last.address);
  if (open.card) goToCard(open.card);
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
  const entry = queue.listed.find(({ version }) => version === open.version);
  if (queue.links.has(entry)) drawEntry(entry);
  showProgress();
}

// Another tab of the same report has stored a verdict.
addEventListener("storage", () => {
  for (const entry of queue.links.keys()) drawEntry(entry);
  showVerdicts();
});
