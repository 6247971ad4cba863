"""A small made-up wiki in English, German and Spanish, with faults planted in it."""

import random
import tomllib
from dataclasses import dataclass
from importlib import resources
from itertools import product

from polydrift.jobs.demo.dump_writer import DumpEntry

LANGS = ("en", "de", "es")
_WORDS = tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))
N_THEMES = len(_WORDS["themes"])
_NAME_PARTS = (
    "Al Bren Cor Dun Es Fal Gil Hov Is Kel Lom Mar Nor Tor",
    "a be di en go ka li mo ner ri su ta ven wi zo",
    "bach dal fors gard holm ik lund mar nes ov ren stad vik",
)
_FAULTS = ("different_subject", "extra_content", "different_subject", "untranslated") * 5
# So many pairs of the wrong subjects have each other's article, and the rest that of a namesake.
_SWAPS = 2


@dataclass(frozen=True)
class _Subject:
    name: str
    themes: list[int]
    # Names and numbers, which every faithful version shares.
    facts: list[dict[str, object]]


@dataclass(frozen=True)
class Wiki:
    pages: dict[str, list[DumpEntry]]
    # The kind of fault in each faulty document.
    faults: dict[str, str]


def generate_wiki(n_documents: int = 400, seed: int = 0) -> Wiki:
    rng = random.Random(seed)
    names = ["".join(parts) for parts in product(*map(str.split, _NAME_PARTS))]
    rng.shuffle(names)
    subjects = [_subject(rng, name, names) for name in names[:n_documents]]
    planted = dict(zip(rng.sample(range(n_documents), len(_FAULTS)), _FAULTS, strict=True))
    misplaced = [number for number, fault in planted.items() if fault == "different_subject"]
    pairs = list(zip(misplaced[:_SWAPS], misplaced[_SWAPS:], strict=False))
    partners = dict(pairs + [(b, a) for a, b in pairs])
    pages: dict[str, list[DumpEntry]] = {lang: [] for lang in LANGS}
    for number, subject in enumerate(subjects):
        fault = planted.get(number)
        langs = LANGS if fault else rng.sample(LANGS, rng.choices((1, 2, 3), (1, 4, 15))[0])
        odd_lang = LANGS[1] if number in partners else rng.choice(LANGS[1:])
        for lang in langs:
            is_swapped = number in partners and lang == odd_lang
            described = subjects[partners[number]] if is_swapped else subject
            text = _article(rng, described, lang)
            if fault and lang == odd_lang and not is_swapped:
                text = _spoil(rng, fault, subject, lang, names)
            pages[lang].append(DumpEntry(number + 1, described.name, text, f"Q{number + 1}"))
    return Wiki(pages, {f"Q{number + 1}": fault for number, fault in sorted(planted.items())})


def _subject(rng: random.Random, name: str, names: list[str]) -> _Subject:
    facts: list[dict[str, object]] = [
        {
            "year": rng.randrange(1500, 2000),
            "number": rng.randrange(100, 1000),
            "person": rng.choice(names),
            "place": rng.choice(names),
        }
        for _ in range(4)
    ]
    return _Subject(name, rng.sample(range(N_THEMES), rng.choice((1, 2))), facts)


def _spoil(rng: random.Random, fault: str, subject: _Subject, lang: str, names: list[str]) -> str:
    if fault == "untranslated":
        return _article(rng, subject, "en")
    other = _subject(rng, subject.name, names)
    while set(other.themes) & set(subject.themes):
        other = _subject(rng, subject.name, names)
    if fault == "different_subject":  # a namesake, linked by mistake
        return _article(rng, other, lang)
    return _article(rng, subject, lang) + _section(rng, other, other.themes[0], lang)


def _article(rng: random.Random, subject: _Subject, lang: str) -> str:
    infobox = f"{{{{Infobox | name = {subject.name} | image = {subject.name}.jpg }}}}\n"
    lead = _sentence(rng, subject, subject.themes[0], lang, 0)
    sections = (_section(rng, subject, theme, lang) for theme in subject.themes)
    return infobox + lead.replace(subject.name, f"'''{subject.name}'''") + "".join(sections)


def _section(rng: random.Random, subject: _Subject, theme: int, lang: str) -> str:
    heading = _WORDS["themes"][theme][lang].split()[0].capitalize()
    sentences = [_sentence(rng, subject, theme, lang, n) for n in range(1, rng.randint(13, 16))]
    paragraphs = (" ".join(sentences[:7]), " ".join(sentences[7:]))
    return f"\n\n== {heading} ==\n" + "<ref>Local archive.</ref>\n\n".join(paragraphs)


def _sentence(rng: random.Random, subject: _Subject, theme: int, lang: str, position: int) -> str:
    first, *others = rng.sample(_WORDS["themes"][theme][lang].split(), 3)
    frames: list[str] = _WORDS["sentences"][lang]
    fact, frame = divmod(position, len(frames))
    return frames[frame].format(f"[[{first}]]", *others, name=subject.name, **subject.facts[fact])
