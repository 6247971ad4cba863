"""The places at which a page includes text from another file, which is not read."""

import re

_INCLUDE = re.compile(
    r"""\{%-?\s*+(?:include|render|data[ ]++reusables)  # Liquid and Jinja
      | -++8<- | \{[*!]                                 # MkDocs
      | \{\{\s*+(?:\#include|page\()                    # mdBook and MDN
      | <!--\s*+[@\#]include                            # VitePress and server-side includes
      | [`~:]{3,}+[ ]*+\{include\} | \.\.[ ]++include:: # MyST and reStructuredText
    """,
    re.VERBOSE,
)
_SHORTCODE = re.compile(r"\{\{[<%]\s*+(/?)\s*+([\w/.-]++)")
# Hugo's own shortcodes, and those of common themes, that show no text of another file.
_SHOWS_NO_TEXT = re.compile(
    r"figure|gist|ima?ge?|instagram|qr|(?:rel)?ref|tab(?:pane|s)?|toc|tweet|video|vimeo|x|youtube"
    "|glossary_tooltip"
)
_IMPORT = re.compile(r"""import\s++\{?\s*+(\w++)[^'"]*+['"][^'"]*\.mdx?['"]""")
_COMPONENT = re.compile(r"<(\w++)")


def include_lines(source: str, annotations: list[tuple[int, str]]) -> list[int]:
    """Return the line of each include among the tags that were taken out of a page.

    A site defines its own Hugo shortcodes, so any that fills a line and has no end tag counts.
    """
    imported = {found[1] for _, annotation in annotations if (found := _IMPORT.match(annotation))}
    tags = [_SHORTCODE.match(annotation) for _, annotation in annotations]
    closed = {tag[2] for tag in tags if tag and tag[1]}
    lines = source.split("\n") if any(tags) else []

    def is_include(line: int, annotation: str, tag: re.Match[str] | None) -> bool:
        if tag:
            fills_line = annotation.endswith(lines[line - 1].strip().lstrip("> "))
            return fills_line and tag[2] not in closed and not _SHOWS_NO_TEXT.fullmatch(tag[2])
        component = _COMPONENT.match(annotation)
        return bool(_INCLUDE.match(annotation) or (component and component[1] in imported))

    return [own[0] for own, tag in zip(annotations, tags, strict=True) if is_include(*own, tag)]
