"""Small catalogues, and writers for each format."""

import json
from xml.sax.saxutils import escape, quoteattr

from polydrift import jobs
from polydrift.ingest.trees.reading import Reader, TreeFile
from polydrift.storage.location import Location

PO = r"""# Translators' notes.
#, fuzzy
msgid ""
msgstr ""
"PO-Revision-Date: some day\n"
"Content-Type: text/plain; charset=UTF-8\n"

#: logs.rst:2
msgid "Rotating logs"
msgstr "Protokolle rotieren"

msgid "Keep the old files."
msgstr ""

#, fuzzy
#| msgid "Logs are rotated every night."
msgid ""
"Logs are rotated "
"every hour."
msgstr ""
"Protokolle werden "
"jede Nacht rotiert."

#, python-format
msgctxt "status"
msgid "Größe of %(name)s"
msgstr "Größe von %(nmae)s"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "Eine Datei"
msgstr[1] "%d Dateien"

#, fuzzy
#~| msgid "Older"
#~ msgid "Old"
#~ msgstr "Alt"
"""


def content(folder, name, data, lang="de", is_derived=False, keys=None):
    file = Location.of(folder) / name
    file.write(data.encode() if isinstance(data, str) else data)
    return Reader("en").read(file, TreeFile(name, "doc", lang, is_derived), keys)


def po(*entries):
    """Each is a source and a translation. Either may be a list of plural forms."""

    def lines(source, translation):
        if isinstance(source, str):
            return [("msgid", source), ("msgstr", translation)]
        forms = [(f"msgstr[{n}]", form) for n, form in enumerate(translation)]
        return [("msgid", source[0]), ("msgid_plural", source[1]), *forms]

    return "\n".join(
        "".join(f"{word} {json.dumps(text, ensure_ascii=False)}\n" for word, text in lines(*entry))
        for entry in entries
    )


def xliff(version, *units):
    """Each is an id, a source, a translation and a state. The first stands on line 3."""

    def unit(key, source, target, state=""):
        state = f' state="{state}"' * bool(state)
        source, key = f"<source>{source}</source>", quoteattr(key)
        if version == "1.2":
            return f"<trans-unit id={key}>{source}<target{state}>{target}</target></trans-unit>"
        return f"<unit id={key}><segment{state}>{source}<target>{target}</target></segment></unit>"

    body = "\n".join(unit(*own) for own in units)
    body = f"<body>\n{body}\n</body>" if version == "1.2" else f"\n{body}\n"
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<xliff version="{version}" xmlns="urn:oasis:names:tc:xliff:document:{version}">'
        f'<file id="f">{body}</file></xliff>\n'
    )


def unit(text, state="translated"):
    return {"stringUnit": {"state": state, "value": text}}


def xcstrings(strings):
    """Each key has its localizations, by their languages."""
    strings = {key: {"localizations": own} if own else {} for key, own in strings.items()}
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, ensure_ascii=False)


def android(body):
    return f"<resources>\n{body}\n</resources>\n"


def differences(ending, source, translation, lang="de", **settings):
    """What `compare` finds. A dictionary is written as JSON, and a source of None is left out."""
    files = [f"memory://compared/{name}.{ending}" for name in ("source", "translation")]
    for file, own in zip(files, (source or "", translation), strict=True):
        text = own if isinstance(own, str) else json.dumps(own, indent=1, ensure_ascii=False)
        Location.of(file).write(text.encode())
    return jobs.compare(files[source is None], files[1], langs=["en", lang], **settings).differences


def escaped(*texts):
    return tuple(map(escape, texts))
