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


def without_comments(code: str) -> str:
    """Every line keeps its number."""
    return _STRING_OR_COMMENT.sub(
        lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], code
    )
