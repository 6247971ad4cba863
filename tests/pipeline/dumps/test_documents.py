import random

from hypothesis import given
from hypothesis import strategies as st

from polydrift.pipeline.corpus.dumps.documents import align
from polydrift.pipeline.corpus.dumps.records import LISTED, WIKIDATA, Tie

NODES = st.tuples(st.sampled_from([WIKIDATA, LISTED, 0, 1, 2, 3]), st.integers(0, 2))
LINKS = st.lists(st.tuples(NODES, NODES, st.sampled_from([1, 2, 8, 16, 64])), max_size=12)


def aligned(links):
    ties = [Tie(str(a), a[0], 0, str(b), b[0], 0, strength) for a, b, strength in links if a != b]
    groups, conflicts = align(ties)
    return {
        frozenset((n.slot, n.name) for n in group) for group in groups.members.values()
    }, conflicts


def naive_components(links):
    components = []
    for a, b, _ in links:
        joined = {(a[0], str(a)), (b[0], str(b))}
        touched = [component for component in components if component & joined]
        components = [c for c in components if c not in touched] + [joined.union(*touched)]
    return [frozenset(component) for component in components if len(component) > 1]


def is_consistent(nodes):
    return len({slot for slot, _ in nodes}) == len(nodes)


@given(LINKS)
def test_a_component_is_a_document_or_is_split_with_a_conflict(links):
    documents, conflicts = aligned(links)
    assert all(map(is_consistent, documents))
    refused = {(node.slot, node.name) for _, pair in conflicts for node in pair}
    for component in naive_components(links):
        assert (component in documents) == is_consistent(component) == (not component & refused)


@given(LINKS)
def test_the_order_of_ties_does_not_matter(links):
    assert aligned(links) == aligned(random.Random(0).sample(links, len(links)))
