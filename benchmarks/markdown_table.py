"""A table ready to paste into the docs."""

from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def share(part: int, whole: int) -> str:
    """Return a cell such as "3 of 40 (7.50%)"."""
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.2%})"


def share_of(hits: Iterable[object]) -> str:
    """Return the `share` of these that are true."""
    found = list(map(bool, hits))
    return share(sum(found), len(found))
