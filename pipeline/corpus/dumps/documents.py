"""Ties to documents, none of which holds two pages of one wiki or has two ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from polydrift.pipeline.corpus.dumps.exchange import Exchange, Sent, records_of, table_from
from polydrift.pipeline.corpus.dumps.records import BY_LANGLINK, BY_WIKIDATA, Placement, Tie
from polydrift.pipeline.execution.shuffle import Bucket


class Node(NamedTuple):
    """An article or an id. The least node of a document gives it its name."""

    slot: int
    name: str
    row: int


Pair = tuple[Node, Node]


class Groups:
    """Disjoint sets of nodes. A node that was never joined is a set of its own."""

    def __init__(self) -> None:
        self.members: dict[Node, list[Node]] = {}

    def __getitem__(self, node: Node) -> list[Node]:
        return self.members.get(node) or [node]

    def join(self, a: Node, b: Node) -> None:
        smaller, larger = sorted((self[a], self[b]), key=len)
        if smaller[0] != larger[0]:
            larger += smaller
            self.members.update(dict.fromkeys([larger[0], *smaller], larger))


def place(ties: Bucket, to: Exchange) -> Sent:
    """Send each tied article its document's id, and count the ties that conflict."""
    sent = Sent()
    documents, conflicts = align(records_of(ties.tables(), Tie))
    for strength, (a, b) in conflicts:
        if strength >= BY_WIKIDATA:
            reason = "Wikidata id in conflict"
        elif strength > 2 * BY_LANGLINK:
            reason = "--links row in conflict"
        else:
            reason = "language link in conflict"
        sent.leave_out(reason, f"the one that would join {a.name} and {b.name}")
    placements = [
        Placement(node.row, min(document).name)
        for node, document in documents.members.items()
        if node.slot >= 0
    ]
    to.send(table_from(placements, Placement), f"documents-{ties.index}", sent)
    return sent


def align(ties: Iterable[Tie]) -> tuple[Groups, list[tuple[int, Pair]]]:
    """Join nodes by their ties, the strongest first. Also returns the ties that were refused.

    Where ties of one strength compete for a slot, none wins, so their order does not matter.
    """
    directed: dict[Pair, int] = {}
    for source, source_slot, source_row, target, target_slot, target_row, strength in ties:
        pair = Node(source_slot, source, source_row), Node(target_slot, target, target_row)
        directed[pair] = max(strength, directed.get(pair, 0))
    strengths: Counter[Pair] = Counter()
    for pair, strength in directed.items():
        strengths[min(pair), max(pair)] += strength

    documents = Groups()
    conflicts = []
    for strength, level in groupby(strengths.most_common(), key=lambda entry: entry[1]):
        pairs = [pair for pair, _ in level]
        possible = [(a, b) for a, b in pairs if not _contested([*documents[a], *documents[b]])]
        rivals = _rivals(possible, documents)
        for a, b in possible:
            if a not in rivals and b not in rivals:
                documents.join(a, b)
        conflicts += [(strength, (a, b)) for a, b in pairs if documents[a][0] != documents[b][0]]
    return documents, sorted(conflicts)


def _rivals(pairs: list[Pair], documents: Groups) -> set[Node]:
    """The nodes of the documents that would meet in one slot if all these pairs were joined."""
    trial = Groups()
    for a, b in pairs:
        trial.join(documents[a][0], documents[b][0])
    rivals = set()
    for first, leaders in trial.members.items():
        if first == leaders[0]:
            for node in _contested(node for leader in leaders for node in documents[leader]):
                rivals.update(documents[node])
    return rivals


def _contested(nodes: Iterable[Node]) -> list[Node]:
    slots = defaultdict(set)
    for node in nodes:
        slots[node.slot].add(node)
    return [node for holders in slots.values() if len(holders) > 1 for node in holders]
