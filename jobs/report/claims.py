"""One document, in pieces, each with its claim to room in the page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from polydrift.align.blocks.aligned import aligner
from polydrift.align.knowledge import Knowledge
from polydrift.jobs.report import records
from polydrift.jobs.report.coverage import changed_langs
from polydrift.jobs.report.facing import independent, keyed, translated
from polydrift.jobs.report.html import Json
from polydrift.jobs.report.layouts import Layout, block_record
from polydrift.jobs.report.room import Claim, Room, Tier
from polydrift.jobs.report.selection import Selection
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.changes import Change
from polydrift.pipeline.review.explanation.values import Explanation, Version
from polydrift.pipeline.review.hashes import Hashes
from polydrift.pipeline.review.queue import Review, what_is_left
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.review.verdicts import Standing, document_fingerprint, version_fingerprint
from polydrift.scoring.differences import Difference
from polydrift.text.blocks import Block
from polydrift.text.documents import Pair, View

# Characters of text in one turn: a screenful of a difference's place, or a page of some length.
_TURN_OF_A_PLACE, _TURN_OF_A_TEXT = 2500, 30_000
# About what a block takes beside its text.
_BYTES_OF_A_BLOCK = 30
# From the tier of a difference to that of its place, and of what its first turn leaves of that.
_PLACE_TIERS = {
    Tier.FLAGGED: (Tier.FLAGGED_PLACES, Tier.LONG_PLACES),
    Tier.LISTED: (Tier.LISTED_PLACES, Tier.LISTED_PLACES),
    Tier.DETAILS: (Tier.CONTEXT, Tier.CONTEXT),
    Tier.UNFLAGGED: (Tier.UNFLAGGED_PLACES, Tier.UNFLAGGED_TEXT),
}


@dataclass
class Claimant:
    review: Review
    selection: Selection
    knowledge: Knowledge
    explanation: Explanation
    # By language.
    views: dict[str, View]
    scores: dict[str, Row]
    standing: Standing
    # Its own, and then the others under which a browser may hold a verdict on it.
    hashes: list[Hashes]
    change: Change | None

    def offer(self, room: Room) -> None:
        versions = {v.lang: v for v in self.explanation.versions}
        claims = self._version_claims()
        room.offer(min(claims.values()), "documents", self._document())
        for lang, claim in claims.items():
            room.offer(claim, "versions", self._version(versions[lang]))
            profile = records.profile_record(self.explanation, versions[lang])
            room.offer(max(claim, Claim(self._tier, 1, self._rank)), "profiles", profile)
        new = {d.difference_id for d in self.change.differences} if self.change else set()
        for d, claim in self._differences.values():
            if room.admits(claim, d.doc_id):
                news = {"is_new": True} if d.difference_id in new else {}
                room.offer(claim, "differences", records.difference_record(d) | news)
        self._offer_texts(room)

    @cached_property
    def _rank(self) -> int:
        return self.selection.ranks.get(self.explanation.doc_id, len(self.selection.ranks))

    @cached_property
    def _faults(self) -> list[Difference]:
        """Only a document of the queue brings them, so that --limit and the filters hold."""
        is_queued = self.explanation.doc_id in self.selection.ranks
        return [d for d in self.standing.left if is_queued and d.lang in self._langs]

    @cached_property
    def _tier(self) -> Tier:
        """Of whatever is neither a fault nor a listed gap."""
        return Tier.DETAILS if self._faults else Tier.UNFLAGGED

    @cached_property
    def _langs(self) -> list[str]:
        """Of the versions to be reviewed."""
        wanted, source = self.review.settings.lang or self.views, self.knowledge.options.source_lang
        return [lang for lang in self.views if lang in wanted and lang != source]

    @cached_property
    def _differences(self) -> dict[str, tuple[Difference, Claim]]:
        """Each version's take turns, the surest first."""
        claims, faults = {}, self._faults
        turns: defaultdict[tuple[str, Tier], int] = defaultdict(int)
        for d in self.explanation.differences:
            if d.kind in stored.PAGE_KINDS or d.lang not in self._langs:
                continue
            tier, rank = Tier.FLAGGED if d in faults else self._tier, self._rank
            if stored.is_gap(d) and (d.doc_id, d.lang) in self.selection.lacking:
                tier, rank = Tier.LISTED, self.selection.lacking[d.doc_id, d.lang]
            if d in faults or not (d.flagged or self.review.verdicts.covers(self.standing, d)):
                claims[d.difference_id] = d, Claim(tier, turns[d.lang, tier], rank)
                turns[d.lang, tier] += 1
        return claims

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], list[Difference]]:
        """By the languages of a version and its reference. Every version has at least one."""
        pairs = defaultdict(list)
        for d, _ in self._differences.values():
            pairs[d.lang, d.reference_lang].append(d)
        largest = [lang for lang in self.knowledge.langs if lang in self.views]
        for lang in self._langs:
            pairs.setdefault((lang, next(other for other in largest if other != lang)), [])
        return pairs

    def _version_claims(self) -> dict[str, Claim]:
        """A version comes with the first difference that needs it."""
        langs = {lang for pair in self._pairs for lang in pair}
        claims = {lang: Claim(self._tier, 0, self._rank) for lang in self.views if lang in langs}
        for d, claim in self._differences.values():
            for lang in d.lang, d.reference_lang:
                claims[lang] = min(claims[lang], claim)
        return claims

    def _document(self) -> Json:
        doc_id, tone = self.explanation.doc_id, self.explanation.tone
        return records.document_record(self.explanation.scores) | {
            "is_queued": doc_id in self.selection.ranks,
            "tone": tone and {name: own for name, own in vars(tone).items() if name != "views"},
            "fingerprints": [document_fingerprint(doc_id, own) for own in self.hashes],
        }

    def _version(self, version: Version) -> Json:
        lang, doc_id, change = version.lang, self.explanation.doc_id, self.change
        source_lang = self.knowledge.options.source_lang
        return records.version_record(version, what_is_left(self.scores[lang], self.standing)) | {
            "fingerprint": version_fingerprint(doc_id, lang, self.hashes[0], source_lang),
            "faults": sum(d.lang == lang for d in self.standing.left),
            "change": change.change if change and lang in changed_langs(change) else None,
        }

    def _offer_texts(self, room: Room) -> None:
        doc_id, align = self.explanation.doc_id, aligner(self.knowledge)
        texts: dict[str, Sequence[Block]] = {}
        strongest: dict[tuple[str, int], Claim] = {}
        for (lang, other), differences in self._pairs.items():
            is_flagged = any(
                self._differences[d.difference_id][1].tier == Tier.FLAGGED for d in differences
            )
            whole = Claim(Tier.CONTEXT if is_flagged else Tier.UNFLAGGED_TEXT, 0, self._rank)
            claim = min(
                [whole, *(_of_place(self._differences[d.difference_id][1], 0) for d in differences)]
            )
            if not room.admits(claim, doc_id):
                continue
            is_translation = other == self.knowledge.options.source_lang
            pair = Pair(self.views[lang], self.views[other], is_translation)
            is_astray = any(d.flagged and d.kind == "different_subject" for d in differences)
            if not pair.is_of_pages:
                facing = keyed(pair)
            elif is_translation and not is_astray:
                facing = translated(align(pair))
            else:
                facing = independent(pair)
            layout = Layout(pair, facing, self.knowledge)
            room.offer(claim, "layouts", layout.record(differences))
            texts.update(zip(facing.texts, facing.blocks, strict=True))
            for own, block in self._wanted(layout, differences, whole):
                strongest[block] = min(own, strongest.get(block, own))
        pieces: defaultdict[tuple[Claim, str], list[int]] = defaultdict(list)
        for (text, number), claim in strongest.items():
            pieces[claim, text].append(number)
        for (claim, text), numbers in pieces.items():
            if room.admits(claim, doc_id):
                blocks = {n: block_record(texts[text], n) for n in numbers}
                room.offer(claim, "blocks", {"doc_id": doc_id, "text": text, "blocks": blocks})

    def _wanted(
        self, layout: Layout, differences: list[Difference], whole: Claim
    ) -> Iterator[tuple[Claim, tuple[str, int]]]:
        for d in differences:
            for turn, block in _in_turns(layout, layout.around(d), _TURN_OF_A_PLACE):
                yield _of_place(self._differences[d.difference_id][1], turn), block
        for turn, block in _in_turns(layout, layout.everything(), _TURN_OF_A_TEXT):
            yield whole._replace(turn=turn), block


def _of_place(difference: Claim, turn: int) -> Claim:
    tier = _PLACE_TIERS[difference.tier][turn > 0]
    return Claim(tier, difference.turn + turn, difference.rank)


def _in_turns(
    layout: Layout, blocks: Iterable[tuple[int, int]], characters: int
) -> Iterator[tuple[int, tuple[str, int]]]:
    """Each block's turn, text and number. Either side has so many characters in a turn."""
    seen, texts = [0, 0], layout.facing.texts
    for side, number in blocks:
        yield seen[side] // characters, (texts[side], number)
        seen[side] += len(layout.sides[side].blocks[number].text) + _BYTES_OF_A_BLOCK
