"""Bringing all ties of a connected component into one bucket.

Each round, every node hands its neighbours to the least of them, until every component is a star
around its least node. The rounds grow with the logarithm of a component's diameter.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import pyarrow as pa

from polydrift.pipeline.corpus.dumps.exchange import Exchange, Sent, records_of, table_from
from polydrift.pipeline.corpus.dumps.records import Tie
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket


class Edge(NamedTuple):
    node: str
    neighbour: str


def by_component(job: Job, ties: list[Bucket], exchange: Exchange) -> list[Bucket]:
    """Regroup ties, which lie by their source in `exchange`."""
    edges = replace(exchange, folder=exchange.folder.parent / "edges")
    stars = edges.buckets(job, job.map("link pages", _edges, ties, edges))
    for number in count(1):
        results = job.map(f"link pages {number}", _contract, stars, number, edges)
        if not any(moved for _, moved in results):
            break
        stars = edges.buckets(job, [sent for sent, _ in results])
    grouped = replace(exchange, folder=exchange.folder.parent / "components")
    parts = list(zip(ties, stars, strict=True))
    return grouped.buckets(job, job.map("group links", _regroup, parts, grouped))


def _edges(ties: Bucket, to: Exchange) -> Sent:
    pairs = {(tie.source, tie.target) for tie in records_of(ties.tables(), Tie)}
    return _send(pairs, f"0-{ties.index}", to)


def _contract(edges: Bucket, number: int, to: Exchange) -> tuple[Sent, bool]:
    pairs, moved = set(), False
    for node, neighbours in _neighbours(edges).items():
        if (least := min(neighbours)) < node:
            pairs |= {(least, other) for other in (node, *neighbours) if other != least}
            moved |= len(neighbours) > 1
    return _send(pairs, f"{number}-{edges.index}", to), moved


def _regroup(parts: tuple[Bucket, Bucket], to: Exchange) -> Sent:
    sent = Sent()
    if tables := parts[0].tables():
        ties, stars = pa.concat_tables(tables), _neighbours(parts[1])
        centres = {node: min(node, *neighbours) for node, neighbours in stars.items()}
        keys = pa.array([centres.get(source, source) for source in ties["source"].to_pylist()])
        to.send(ties, str(parts[0].index), sent, keys)
    return sent


def _neighbours(edges: Bucket) -> dict[str, set[str]]:
    neighbours = defaultdict(set)
    for node, neighbour in records_of(edges.tables(), Edge):
        neighbours[node].add(neighbour)
    return neighbours


def _send(pairs: set[tuple[str, str]], sender: str, to: Exchange) -> Sent:
    sent = Sent()
    edges = [edge for a, b in sorted(pairs) for edge in (Edge(a, b), Edge(b, a))]
    to.send(table_from(edges, Edge), sender, sent)
    return sent
