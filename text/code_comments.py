"""Code without its comments, which translators rightly translate."""

import re

# One pattern serves all programming languages, since a fence often names none or the wrong one.
# Every branch starts with a plain character, so that the search skips all others.
_STRING_OR_COMMENT = re.compile(
    r"""\"\"\"(?s:.*?)(?:\"\"\"|\Z) | '''(?s:.*?)(?:'''|\Z) | <!--(?s:.*?)(?:-->|\Z)
      | /(?<![^\s{(;]/)\*(?s:.*?)(?:\*/|\Z)
      | /(?<![^\s;,{]/)/.* | \#(?<![^\s;,{]\#)(?!!|\[|include|define|if|endif|pragma).*
      | -(?<!\S-)-WORDS | %(?<!\S%)%*WORDS | ;(?<!\S;);*WORDS | R(?<!\SR)EM WORDS
      | "(?P<string>[^"\n]*)" | '(?<!\w')(?P<quoted>[^'\n]*)'
    """.replace("WORDS", r"[ ](?=[^\W\d]).*"),
    re.VERBOSE,
)
# A comment that is just a path says which file the code belongs in.
_FILE_NAME = re.compile(r"\W+ [\w.-]*/[\w./\[\]-]+\.[a-z]{1,5}(?: \W+)?", re.ASCII)


def _kept(found: re.Match[str]) -> str:
    is_kept = found.lastgroup or _FILE_NAME.fullmatch(found[0])
    return found[0] if is_kept else "\n" * found[0].count("\n")


def without_comments(code: str) -> str:
    """Return the code without its remarks. Every line keeps its number."""
    return _STRING_OR_COMMENT.sub(_kept, code)
