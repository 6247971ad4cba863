"""Real and generated catalogues, as lists of messages that can be damaged and written as .po."""

import importlib.util
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import corpora
import pandas as pd

from polydrift.ingest.catalogues.bundles import bundle_entries
from polydrift.ingest.catalogues.po import po_entries
from polydrift.ingest.catalogues.value_trees import json_tree
from polydrift.text.blocks import CONTEXT_END
from polydrift.text.entries import PLURAL_FORMS, SYNTAX
from polydrift.text.languages import language_code

# The weights and thresholds were fitted on these catalogues of Django's alone.
FITTED = ("conf-django", "admin-django")
SYSTEM_DOMAINS = ("apt", "bash", "coreutils", "diffutils", "glib20", "grep", "tar", "wget")
TWO_FORMS = "nplurals=2; plural=(n != 1);"
RUSSIAN_FORMS = (
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : "
    "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"
)


class Message(NamedTuple):
    # A context makes each message's key its own.
    context: str | None
    sources: Sequence[str]
    forms: Sequence[str]
    # The syntaxes that its flags name, such as "c".
    syntaxes: Sequence[str] = ()


class Catalogue(NamedTuple):
    name: str
    lang: str
    messages: list[Message]
    plural_forms: str = TWO_FORMS

    def write(self, file: Path) -> list[range]:
        """Write it as a .po file, and return the lines of each message."""
        header = f"Content-Type: text/plain; charset=UTF-8\nPlural-Forms: {self.plural_forms}\n"
        lines, places = ['msgid ""', f"msgstr {_quoted(header)}"], []
        for context, sources, forms, syntaxes in self.messages:
            first = len(lines) + 1
            lines += ["", *(f"#, {syntax}-format" for syntax in syntaxes)]
            lines += [f"msgctxt {_quoted(context)}"] if context is not None else []
            lines.append(f"msgid {_quoted(sources[0])}")
            if sources[1:]:
                lines.append(f"msgid_plural {_quoted(sources[1])}")
                lines += [f"msgstr[{n}] {_quoted(form)}" for n, form in enumerate(forms)]
            else:
                lines.append(f"msgstr {_quoted(forms[0])}")
            places.append(range(first, len(lines) + 1))
        file.write_text("\n".join(lines) + "\n")
        return places


def _quoted(text: str) -> str:
    return json.dumps(re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f]", "", text), ensure_ascii=False)


def from_po(name: str, lang: str, data: bytes) -> Catalogue:
    """Return the translated messages of a file."""
    messages, rule = [], TWO_FORMS
    for source, own in po_entries(data):
        traits = dict(own.traits)
        rule = traits.get(PLURAL_FORMS, rule)
        context, has_context, _ = own.key.rpartition(CONTEXT_END)
        if own.forms and all(own.forms) and not own.is_fuzzy:
            syntaxes = traits.get(SYNTAX, "").split()
            messages.append(
                Message(context if has_context else None, source.forms, own.forms, syntaxes)
            )
    return Catalogue(name, language_code(lang), messages, rule)


def django(fitted: bool | None = None) -> list[Catalogue]:
    """Return Django's catalogues: those that the fit saw, those that it did not, or all."""
    root = Path(importlib.util.find_spec("django").origin).parent
    found = []
    for file in sorted(root.glob("**/locale/*/LC_MESSAGES/*.po")):
        name, lang = f"{file.parts[-5]}-{file.stem}", file.parts[-3]
        if not lang.startswith("en") and fitted in (None, name in FITTED):
            found.append(from_po(name, lang, file.read_bytes()))
    return [own for own in found if own.messages]


def excalidraw() -> list[Catalogue]:
    """Return the translated entries of Excalidraw's JSON bundles, under their keys as contexts."""
    files = pd.read_parquet(corpora.data_folder() / "drift/sites.parquet")
    files = files[files.path.str.fullmatch(r"packages/excalidraw/locales/[a-z]{2,3}(-\w+)?\.json")]
    bundles = {
        language_code(Path(path).stem): {
            entry.key: entry.forms for entry in bundle_entries(json_tree(text), "en", False)
        }
        for path, text in zip(files.path, files.text, strict=True)
    }
    english = bundles.pop("en")
    return [
        Catalogue(
            "excalidraw",
            lang,
            [Message(key, english[key], own[key]) for key in english if any(own.get(key, ()))],
        )
        for lang, own in bundles.items()
    ]


def system(every: int) -> list[Catalogue]:
    """Return every nth installed catalogue of some C programs. Each is sorted by its sources.

    A compiled catalogue has lost its flags, so xgettext finds them again.
    """
    installed = sorted(Path("/usr/share/locale").glob("*/LC_MESSAGES/*.mo"))
    files = [f for f in installed if f.stem in SYSTEM_DOMAINS and not f.parts[-3].startswith("en")]
    found = []
    for file in sorted(files, key=lambda file: file.stem)[::every]:
        data = subprocess.run(["msgunfmt", file], capture_output=True).stdout
        found.append(from_po(file.stem, file.parts[-3], data))
    return [_with_c_flags(own) for own in found if own.messages]


def _with_c_flags(catalogue: Catalogue) -> Catalogue:
    with tempfile.NamedTemporaryFile("w", suffix=".c") as program:
        program.writelines(f"gettext({_quoted(m.sources[-1])});\n" for m in catalogue.messages)
        program.flush()
        command = ["xgettext", "--from-code=UTF-8", "-o", "-", program.name]
        template = subprocess.run(command, capture_output=True, check=True).stdout
    formats = {source.key for source, _ in po_entries(template) if (SYNTAX, "c") in source.traits}
    flagged = [m._replace(syntaxes=["c"] * (m.sources[-1] in formats)) for m in catalogue.messages]
    return catalogue._replace(messages=flagged)


_DIRECTIVES = {
    "c": """%s %s %d %d %u %c %ld %lu %lld %zu %hu %x %o %#x %f %.2f %g %Lf %p %-10s %5d %.*s %*d
        %<PRIu64> %<PRId32> %jd %'d %ls""",
    "python": "%(name)s %(count)d %(size).1f %(path)r %(code)04x",
    "python-brace": "{name} {count} {size:.1f} {user.name} {row[0]}",
    "javascript": "%s %d %5d %.2f %x %j",
    "php": "%s %d %05d %.2f %x %'*10s",
    "sh": "$name ${folder} $file_1",
}


def generated(syntax: str, n_messages: int, rng: random.Random) -> Catalogue:
    """Return sound messages with up to four directives. A fifth have Russian's three forms."""
    messages = []
    for n in range(n_messages):
        marks = rng.sample(
            _DIRECTIVES[syntax].split(), rng.randint(1, min(4, 3 + (syntax != "sh")))
        )
        moved = marks[::-1] if syntax in ("python", "python-brace", "sh") else marks
        if moved is marks and rng.random() < 0.3 and "*" not in "".join(marks):
            moved = [f"%{place}${mark[1:]}" for place, mark in enumerate(marks, 1)][::-1]
        end = rng.choice(["", ".", "\n", *([": %m", " 5%%"] if syntax == "c" else [])])
        source, text = (
            f"cannot read {' or '.join(marks)}{end}",
            f"не прочитать {' или '.join(moved)}{end}",
        )
        sizes = (2, 3) if n % 5 == 0 else (1, 1)
        messages.append(Message(str(n), [source] * sizes[0], [text] * sizes[1], [syntax]))
    return Catalogue(syntax, "ru", messages, RUSSIAN_FORMS)
