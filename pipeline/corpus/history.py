"""`--history`: a tree's pieces are given the sources that their translations were made from."""

from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import groupby
from json import dumps

from polydrift.ingest.trees import TreePiece
from polydrift.ingest.trees.git import Checkout
from polydrift.ingest.trees.history import find_bases
from polydrift.pipeline.corpus.sources import Corpus
from polydrift.pipeline.runs.manifest import InputFile
from polydrift.pipeline.settings.model import RunSettings
from polydrift.storage.errors import InputError


@dataclass
class Provenance:
    # What stands for each tree's history among the run's inputs.
    inputs: list[InputFile] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def add_history(corpus: Corpus, settings: RunSettings) -> Provenance:
    """Git is asked here, once, so that workers need neither the program nor the repository."""
    provenance = Provenance()
    if not (settings.history and settings.source_lang):
        return provenance
    pieces = [piece for piece in corpus.pieces if isinstance(piece, TreePiece)]
    if not pieces:
        raise InputError("--history needs a folder of documents in a git checkout as a source.")
    for root, group in groupby(pieces, lambda piece: piece.root):
        own = list(group)
        langs = settings.langs
        files = [file for piece in own for file in piece.views if not langs or file.lang in langs]
        checkout = Checkout.of(root, "--history")
        bases = find_bases(checkout, files, settings.source_lang, settings.history_key)
        for piece in own:
            piece.bases = {
                f.path: bases.known[f.path] for f in piece.views if f.path in bases.known
            }
        commits = dumps({path: base.commit for path, base in bases.known.items()}, sort_keys=True)
        version = blake2b(commits.encode(), digest_size=16).hexdigest()
        provenance.inputs.append(InputFile(url=f"{root} (git history)", size=0, version=version))
        provenance.warnings += [
            f"Translations {reason}: {len(paths):,}, such as {paths[0]}. They are judged by "
            "today's files alone."
            for reason, paths in bases.unknown.items()
        ]
    return provenance
