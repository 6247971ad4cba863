"""Articles that lie in files of wikitext, as views of one document."""

import posixpath
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text

ENDINGS = (".wiki", ".wikitext", ".mediawiki")


def is_wikitext_file(file: Location) -> bool:
    return file.name.lower().endswith(ENDINGS)


def article_views(
    files: Sequence[Location], names: Sequence[str], langs: Sequence[str]
) -> pa.Table:
    """Return a view of each file. `names` are the files as the user wrote them."""
    # Slow to load, and other files do not need it.
    from polydrift.ingest.tables.wikitext import cleaned

    titles = [posixpath.splitext(file.name)[0].replace("_", " ") for file in files]
    views = []
    for file, name, lang, title in zip(files, names, langs, titles, strict=True):
        if not is_wikitext_file(file):
            raise InputError(f"{file} is no .wiki file. Wikitext is compared only with wikitext.")
        row = {"doc_id": titles[0], "lang": lang, "title": title, "file": name}
        left_out: Counter[str] = Counter()
        tables = list(cleaned(pa.Table.from_pylist([row | {"text": read_text(file)}]), left_out))
        if not tables or "text" not in tables[0].column_names:
            raise InputError(f"{file} is a {next(iter(left_out))}, and no article to compare.")
        if not (tables[0]["text"][0].as_py() or len(tables[0]["fields"][0])):
            raise InputError(f"{file} holds no text to compare.")
        views.append(tables[0])
    return pa.concat_tables(views)
