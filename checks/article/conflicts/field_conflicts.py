"""The conflicts among one document's infoboxes, and which side the other versions take."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from polydrift.align.fields.facts import Fact
from polydrift.checks.article.conflicts.conflict import FIELD, SUREST, WITNESSES, Conflict, Quote
from polydrift.checks.article.conflicts.field_matches import FieldMatch
from polydrift.checks.article.conflicts.field_values import AGREES, CONFLICTS, Span, compare
from polydrift.checks.article.conflicts.infoboxes import Infobox
from polydrift.kernels.logistic import logit
from polydrift.text.documents import Place

# Two conflicts whose log ratios differ by less than this share are one figure in two units.
_SAME_RATIO = 0.2


def field_conflicts(boxes: Sequence[Infobox]) -> Iterator[Conflict]:
    """Yield those of each version against the larger languages'. The boxes come in that order."""
    ranks = {box.row: rank for rank, box in enumerate(boxes)}
    for own in boxes:
        ratios: dict[tuple[int, str], float] = {}
        for fact, other, match in own.matches():
            if match.outcome.status != CONFLICTS or ranks[other.row] > ranks[own.row]:
                continue
            if ratio := match.outcome.log_ratio:
                # `area_sq_mi` repeats `area_km2`.
                family = other.row, fact.key.partition(" ")[0]
                if abs(ratios.get(family, 0) / ratio - 1) < _SAME_RATIO:
                    continue
                ratios[family] = ratio
            yield _put_to_the_vote(own, other, match)


def _put_to_the_vote(own: Infobox, other: Infobox, match: FieldMatch) -> Conflict:
    disputed = (own, own.facts[match.field]), (other, other.facts[match.reference_field])
    sides = [
        [_quote(*side, span)] for side, span in zip(disputed, match.outcome.spans, strict=True)
    ]
    paired = chain(own.counterparts[match.field], other.counterparts[match.reference_field])
    witnesses = {
        box.row: (box, box.facts[found.reference_field])
        for box, found in islice(paired, 2 * WITNESSES)
        if box is not own and box is not other
    }
    for box, fact in islice(witnesses.values(), WITNESSES):
        outcomes = [compare(fact, said, (box.view.lang, by.view.lang)) for by, said in disputed]
        backs = [o.status == AGREES and o.aspect == match.outcome.aspect for o in outcomes]
        if backs[0] != backs[1]:
            sides[backs[1]].append(_quote(box, fact, outcomes[backs[1]].spans[0]))
    strength = match.confidence * (0.1 + 0.9 * match.outcome.distance)
    return Conflict.of(FIELD, float(logit(0.5 + (SUREST[FIELD] - 0.5) * strength)), *sides)


def _quote(box: Infobox, fact: Fact, span: Span) -> Quote:
    name, value = f"{fact.field.name} = ", fact.field.value
    marked = (len(name) + span[0], len(name) + span[1])
    place = Place(name + value, section="Infobox", spans=(marked,))
    figure = next((f.value for f in fact.figures if (f.value.start, f.value.end) == span), None)
    # "capital" means nothing to a reader who does not see the box.
    is_pointer = fact.links and not fact.field.links
    written = fact.links[0].title if is_pointer else " ".join(place.marked[0].split())
    return Quote(box.view, place, written, figure, fact.field.name)
