"""The page's sources and its data, as one file."""

from base64 import b64encode
from hashlib import sha256
from importlib import resources
from string import Template
from typing import Any

from pydantic_core import to_json

Json = dict[str, Any]

_STYLES = ("base.css", "queue.css", "document.css", "comparison.css", "overview.css")
# They share one scope, in this order.
_SCRIPTS = (
    *("elements.js", "words.js", "records.js", "address.js", "verdicts.js", "blocks.js"),
    *("differences.js", "comparison.js", "profile.js", "document.js", "queue.js", "judging.js"),
    *("checklist.js", "languages.js", "overview.js", "topics.js", "changes.js", "keys.js"),
    "main.js",
)
_LONGEST_NAME = 200


def render(data: Json) -> bytes:
    style, script = ("\n".join(map(_source, names)) for names in (_STYLES, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    page = Template(_source("page.html"))
    values = {"policy": policy, "style": style, "script": script, "data": _json(data).decode()}
    return page.substitute(values).encode()


def size_of(value: Any) -> int:
    """The bytes that a value takes in the page."""
    return len(_json(value))


def clipped(text: str, length: int = _LONGEST_NAME) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _json(value: Any) -> bytes:
    """With no "<" in it, no text can close its script element or open a comment there."""
    return to_json(value, inf_nan_mode="null").replace(b"<", b"\\u003c")


def _source(name: str) -> str:
    return resources.files(__package__).joinpath("page", name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
