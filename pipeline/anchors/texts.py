"""What the whole texts of a document show: bulk, digressions, language and structure."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy import sparse

from polydrift.pipeline.anchors.model import AnchorModel, folds, splitter
from polydrift.pipeline.corpus.hashes import structure
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.signals.anchors.digressions import SLICES, Slices, digressions, passages, slices
from polydrift.signals.anchors.glossary import Glossary
from polydrift.signals.structure import Losses, bulk, losses, page
from polydrift.signals.untranslated import Language, untranslated_share

_SCHEMA = pa.schema(
    {
        "bulk": pa.int64(),
        "reference_bulk": pa.int64(),
        "sentence_ratio": pa.float64(),
        "digression": pa.float64(),
        "untranslated": pa.float64(),
        "untranslated_lang": pa.string(),
        "lost_sections": pa.int64(),
        "lost_code_blocks": pa.int64(),
        "lost_numbers": pa.float64(),
        "changed_numbers": pa.string(),
        "changed_versions": pa.string(),
    }
)
_VIEWS_AT_ONCE = 500


def compare_texts(views: pa.Table, model: AnchorModel, source_lang: str | None) -> pa.Table:
    """A row for each view of some aligned documents."""
    starts = document_starts(views)
    cuts = starts[np.searchsorted(starts, np.arange(0, len(views), _VIEWS_AT_ONCE))]
    known = cache(model.glossary), cache(model.language)
    batches = [
        _compare(views[start:end], model, source_lang, *known)
        for start, end in pairwise(np.unique([*cuts, len(views)]))
    ]
    return pa.concat_tables([_SCHEMA.empty_table(), *batches])


def _compare(
    views: pa.Table,
    model: AnchorModel,
    source_lang: str | None,
    glossary: Callable[[str], Glossary],
    language: Callable[[str], Language],
) -> pa.Table:
    references, ranks = model.references(views), model.lang_numbers(views["lang"])
    pages = list(map(page, views["text"].to_pylist(), *structure(views)))
    langs = views["lang"].to_pylist()
    samples = [passages(view.prose) for view in pages]
    words = [list(map(splitter(lang), sample)) for lang, sample in zip(langs, samples, strict=True)]

    view_folds, groups = folds(views["doc_id"].to_pylist()), dict(model.by_lang(views))
    sliced = [
        slices([words[row] for row in rows], view_folds[rows], glossary(lang))
        for lang, rows in groups.items()
    ]
    places = np.argsort(np.concatenate(list(groups.values())))
    order = (places[:, None] * SLICES + np.arange(SLICES)).ravel()
    joined = Slices(
        *(sparse.vstack(rows, format="csr")[order] for rows in zip(*sliced, strict=True))
    )

    def left_in(row: int, other: int) -> tuple[float, str]:
        # Of two equal texts, that in the earlier language is taken for the original.
        original = pages[other].prose if ranks[other] < ranks[row] else ""
        own, foreign = language(langs[row]), language(langs[other])
        return untranslated_share(samples[row], words[row], own, foreign, original), langs[other]

    documents = [range(*ends) for ends in pairwise(document_starts(views))]
    siblings = [rows for rows in documents for _ in rows]
    bulks, strays, found = list(map(bulk, pages)), digressions(joined, references), []
    for row, other in enumerate(references.tolist()):
        untranslated, untranslated_lang = max(left_in(row, sibling) for sibling in siblings[row])
        lost = losses(pages[other], pages[row]) if langs[other] == source_lang else Losses()
        found.append(
            {
                "bulk": bulks[row],
                "reference_bulk": bulks[other],
                "sentence_ratio": (pages[row].n_sentences + 2) / (pages[other].n_sentences + 2),
                "digression": strays[row],
                "untranslated": untranslated,
                "untranslated_lang": untranslated_lang,
                **lost._asdict(),
            }
        )
    return pa.Table.from_pylist(found, _SCHEMA)
