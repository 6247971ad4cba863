"""The prefixes by which a wiki's pages name files, categories and templates."""

from collections.abc import Mapping

from mwconstants.namespaces import prefixes_to_canonical

_CANONICAL = {6: "File", 10: "Template", 14: "Category"}
# Wikis that mwconstants knows under an older code.
_FORMER_CODES = {"be-tarask": "be-x-old", "nb": "no", "yue": "zh-yue", "nan": "zh-min-nan"}


def folded(name: str) -> str:
    """Return a name without the differences of case and spacing that MediaWiki overlooks."""
    return " ".join(name.replace("_", " ").split()).lower()


def canonical_namespaces(lang: str, namespaces: Mapping[int, str]) -> dict[str, str]:
    """Return each folded prefix with its English name. <siteinfo> lacks the aliases."""
    known = prefixes_to_canonical(_FORMER_CODES.get(lang, lang), interlanguage=False)
    local = {name: _CANONICAL[key] for key, name in namespaces.items() if key in _CANONICAL}
    return {folded(prefix.removesuffix(":")): name for prefix, name in (known | local).items()}
