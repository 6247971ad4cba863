"""Code without its comments, which translators rightly translate."""

import re

# One pattern serves all programming languages, since a fence often names none or the wrong one.
_STRING_OR_COMMENT = re.compile(
    r"""(?P<comment>
          \"\"\"(?s:.*?)(?:\"\"\"|\Z) | '''(?s:.*?)(?:'''|\Z) | <!--(?s:.*?)(?:-->|\Z)
        | (?<![^\s{(;])/\*(?s:.*?)(?:\*/|\Z)
        | (?<![^\s;,{])(?://|\#(?!!|\[|include|define|if|endif|pragma)).*
        | (?<!\S)(?:--|%+|;+|REM)[ ](?=[^\W\d]).*
        )
      | "[^"\n]*" | (?<!\w)'[^'\n]*'
    """,
    re.VERBOSE,
)
# A comment that is just a path says which file the code belongs in.
_FILE_NAME = re.compile(r"\W+ [\w.-]*/[\w./\[\]-]+\.[a-z]{1,5}(?: \W+)?", re.ASCII)


def _is_remark(found: re.Match[str]) -> bool:
    return bool(found["comment"]) and not _FILE_NAME.fullmatch(found[0])


def without_comments(code: str) -> str:
    """Return the code without its remarks. Every line keeps its number."""
    return _STRING_OR_COMMENT.sub(
        lambda found: "\n" * found[0].count("\n") if _is_remark(found) else found[0], code
    )
