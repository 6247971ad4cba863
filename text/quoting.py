"""Users' text as a message quotes it."""

from collections.abc import Iterable

_QUOTED_CHARACTERS, _LISTED_ITEMS = 80, 3
# Nearly every address and path is shorter.
_ITEM_CHARACTERS = 200


def quoted(text: str) -> str:
    """Return the opening of a text, on one line and in quotation marks."""
    text = " ".join(text[: 4 * _QUOTED_CHARACTERS].split())
    if len(text) > _QUOTED_CHARACTERS:
        space = text.rfind(" ", _QUOTED_CHARACTERS // 2, _QUOTED_CHARACTERS)
        text = text[: space if space > 0 else _QUOTED_CHARACTERS - 1] + "…"
    return f"“{text}”"


def listed(items: Iterable[str]) -> str:
    """Return the first few distinct items, and the number of the others."""
    distinct = list(dict.fromkeys(items))
    more = len(distinct) - _LISTED_ITEMS
    shown = (
        item if len(item) <= _ITEM_CHARACTERS else item[: _ITEM_CHARACTERS - 1] + "…"
        for item in distinct[:_LISTED_ITEMS]
    )
    return ", ".join(shown) + f" and {more:,} more" * (more > 0)


def contrasted(lost: Iterable[str], gained: Iterable[str], source: str, noun: str = "") -> str:
    """Return the end of a sentence on what a translation has lost and gained beside `source`."""
    before, after = listed(lost), listed(gained)
    if before and after:
        return f"has {noun}{after} where {source} has {before}."
    if before:
        return f"lacks {noun}{before}, which {source} has."
    return f"has {noun}{after}, which {source} does not have."
