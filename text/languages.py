"""Language codes as users write them."""

import re
from functools import lru_cache

# ISO 639-1; the longer codes that sites are commonly translated into; and the country codes that
# are commonly used in a language's place. Most other three-letter codes are also the names of
# folders and columns (api, dev, min, src).
_KNOWN = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy
    da de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht
    hu hy hz ia id ie ig ii ik io is it iu iw ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw
    ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv
    ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg sh si sk sl sm sn so sq
    sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh
    yi yo za zh zu
    arz ceb chr ckb cmn dsb fil fur gsw haw hmn hsb ilo kab kmr kok mai nds pcm sah scn sco szl
    tok vec wuu yue zgh
    cn cz dk gr jp ua vn
"""
# A script (zh-Hans), a region (pt-BR, es-419), or both.
_SUBTAGS = r"(?:[-_](?:arab|cyrl|deva|hans|hant|latn|yue))?(?:[-_](?:[a-z]{2}|[0-9]{3}))?"
_ANDROID_REGION = re.compile("-r(?=[a-z]{2}$)")
_SAME_LANGUAGE = {"simple": "en", "nb": "no"}

# Regular expressions for a code in the name of a file or column.
KNOWN_CODE = f"(?i:(?:{'|'.join(_KNOWN.split())}){_SUBTAGS})"
LIKELY_CODE = f"(?i:{KNOWN_CODE}|[a-z][a-z])"


def language_code(text: str) -> str:
    """Return a code's one spelling: " pt_BR" and Android's "pt-rBR" and "b+pt+BR" are "pt-br"."""
    code = text.strip().lower().removeprefix("b+").replace("_", "-").replace("+", "-")
    return _ANDROID_REGION.sub("-", code)


def base_language(code: str) -> str:
    """Without its script, region or variant: "sr@latin" is "sr"."""
    return re.split("[-@]", language_code(code))[0]


def same_language(a: str, b: str) -> bool:
    """Return whether two codes name varieties of one language, such as `pt` and `pt_BR`."""
    bases = {base_language(code) for code in (a, b)}
    return len({_SAME_LANGUAGE.get(base, base) for base in bases}) == 1


@lru_cache(maxsize=10_000)
def names_language(code: str, lang: str) -> bool:
    """Return whether a site may use this code for the language, as `cn` or `zh-Hans` for `zh`."""
    # Settings import this module, and are not to wait for CLDR.
    from babel.core import get_global

    code, base = language_code(code), base_language(lang)
    if "-" in code:
        return base_language(code) == base and re.fullmatch(KNOWN_CODE, code) is not None
    country = str(get_global("likely_subtags").get(base, "")).rpartition("_")[2].lower()
    return code in (base, country, *language_code(lang).split("-"))
