"""The page's sources and its first data, as one HTML file."""

from base64 import b64encode
from hashlib import sha256
from importlib import resources
from string import Template

from polydrift.jobs.report.records import Json, to_json

# By this a page is known as one that may be replaced.
GENERATOR = b'<meta name="generator" content="polydrift">'

_STYLES = ("base.css", "queue.css", "document.css", "comparison.css", "overview.css")
# They share one scope, in this order.
_SCRIPTS = (
    *("elements.js", "words.js", "chunks.js", "records.js", "address.js", "verdicts.js"),
    *("blocks.js", "differences.js", "comparison.js", "facts.js", "profile.js", "document.js"),
    *("queue.js", "search.js", "judging.js", "checklist.js", "languages.js", "overview.js"),
    *("topics.js", "changes.js", "keys.js", "main.js"),
)


def render(data: Json) -> bytes:
    """Return the page. If the data names a `folder`, it may load scripts from its own site."""
    style, script = ("\n".join(map(_source, names)) for names in (_STYLES, _SCRIPTS))
    scripts = _digest(script) + " 'self'" * ("folder" in data)
    policy = (
        f"default-src 'none'; script-src {scripts}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
        "trusted-types chunks"
    )
    # With no "<" in it, no text can close its script element or open a comment there.
    text = to_json(data).replace(b"<", b"\\u003c").decode()
    page = Template(_source("page.html"))
    return page.substitute(policy=policy, style=style, script=script, data=text).encode()


def _source(name: str) -> str:
    return resources.files(__package__).joinpath("page", name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
