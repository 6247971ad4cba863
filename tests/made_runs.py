"""Runs whose texts and differences are given, and not computed."""

import json
import shutil
from collections import Counter, defaultdict
from hashlib import md5

import pyarrow as pa
import pyarrow.parquet as pq

from polydrift.pipeline.corpus.hashes import prose_hashes
from polydrift.pipeline.execution.shuffle import bucket_of
from polydrift.pipeline.review.stored import VERSION_KINDS
from polydrift.pipeline.runs import tables
from polydrift.pipeline.runs.manifest import FORMAT_VERSION

_PARTS = 3
_VIEWS = pa.schema(
    dict.fromkeys(("doc_id", "lang", "title", "text", "text_hash", "file"), pa.string())
)


def found(doc_id, lang, kind, confidence=0.9, text=None, reference_text=None, **more):
    """A difference between a version and the English one."""
    check = more.get("check", kind)
    recurrence_id = "r" + md5(repr([lang, check, text, reference_text]).encode()).hexdigest()
    return {
        "doc_id": doc_id,
        "lang": lang,
        "reference_lang": "en",
        "kind": kind,
        "confidence": confidence,
        "flagged": confidence >= 0.5 and kind in VERSION_KINDS and check != "gap",
        "message": f"{kind} in {lang}: {text or reference_text}",
        "text": text,
        "reference_text": reference_text,
        "file": f"{lang}/{doc_id}.md",
        "reference_file": f"en/{doc_id}.md",
        "difference_id": "d" + md5((doc_id + recurrence_id).encode()).hexdigest(),
        "recurrence_id": recurrence_id,
        "check": check,
    } | more


def made_run(folder, pages, differences=(), source_lang="en"):
    """`pages` has each document's texts by language."""
    rows, by_document = defaultdict(list), defaultdict(list)
    for difference in differences:
        by_document[difference["doc_id"]].append(difference)
    for doc_id, texts in pages.items():
        own = [_placed(difference, texts) for difference in by_document[doc_id]]
        versions = [_version(doc_id, lang, text, own) for lang, text in texts.items()]
        rows["views"] += versions
        rows["differences"] += own
        if len(texts) > 1:
            worst = max(versions, key=lambda version: version["priority"])
            more = {"outlier_lang": worst["lang"], "langs": list(texts), "n_views": len(texts)}
            rows["scores"].append(worst | more)
            rows["view_scores"] += versions
    schemas = {
        "views": _VIEWS,
        "scores": tables.SCORES,
        "view_scores": tables.VIEW_SCORES,
        "differences": tables.DIFFERENCES,
        "evidence": pa.schema(dict.fromkeys(("doc_id", "lang"), pa.string())),
    }
    manifest = {
        "format_version": FORMAT_VERSION,
        "job": "run",
        "run_id": folder.name,
        **dict.fromkeys(("started", "finished"), "2026-01-01T00:00:00Z"),
        **{name: {} for name in ("settings", "versions", "timings", "left_out")},
        "inputs": [],
        "warnings": [],
        "source_lang": source_lang,
        "langs": Counter(view["lang"] for view in rows["views"]),
        "tables": {
            name: _write(folder, name, pa.Table.from_pylist(rows.get(name, []), schema))
            for name, schema in schemas.items()
        },
    }
    (folder / "_manifest.json").write_text(json.dumps(manifest))
    return folder


def with_differences(run, folder, differences, source_lang="en"):
    """A real run's texts and model, with these differences in the place of its own."""
    pages = defaultdict(dict)
    for view in pq.read_table(run / "views", columns=["doc_id", "lang", "text"]).to_pylist():
        pages[view["doc_id"]][view["lang"]] = view["text"]
    made_run(folder, pages, differences, source_lang)
    real, made = (json.loads((own / "_manifest.json").read_text()) for own in (run, folder))
    for name in ("model", "topics", "pair_scores", "coverage"):
        shutil.copytree(run / name, folder / name)
    kept = {name: own for name, own in real["tables"].items() if (folder / name).exists()}
    real |= {"source_lang": source_lang, "tables": kept | made["tables"]}
    (folder / "_manifest.json").write_text(json.dumps(real))
    return folder


def with_evidence(run, evidence):
    with_table(run, "evidence", evidence)


def with_table(run, name, table):
    manifest = json.loads((run / "_manifest.json").read_text())
    manifest["tables"][name] = _write(run, name, table)
    (run / "_manifest.json").write_text(json.dumps(manifest))
    return run


def as_format_1(run, folder):
    """A copy of a run with only what that format stored."""
    shutil.copytree(run, folder)
    manifest = json.loads((folder / "_manifest.json").read_text()) | {"format_version": 1}
    for name in ("differences", "coverage", "evidence", "facts", "alignments"):
        if manifest["tables"].pop(name, None):
            shutil.rmtree(folder / name)
    (folder / "_manifest.json").write_text(json.dumps(manifest))
    for file in (folder / "view_scores").iterdir():
        versions = pq.read_table(file).drop_columns(["flagged", "kind", "finding", "file"])
        pq.write_table(versions.filter(pa.compute.field("n_tokens") > 0), file)
    for file in (folder / "views").iterdir():
        views = pq.read_table(file)
        hashes = pa.array(prose_hashes(views), pa.string())
        views = views.drop_columns(list({"text_hash", "blocks"} & set(views.column_names)))
        pq.write_table(views.append_column("text_hash", hashes), file)
    return folder


def _placed(difference, texts):
    places = {}
    for side in ("", "reference_"):
        text, words = texts.get(difference[f"{side}lang"], ""), difference[f"{side}text"]
        if words and (start := text.find(words)) >= 0:
            line = 1 + text.count("\n", 0, start)
            places |= {f"{side}start": start, f"{side}end": start + len(words), f"{side}line": line}
    return places | difference


def _version(doc_id, lang, text, differences):
    def is_own(d):
        return lang == d["lang"] or (lang == d["reference_lang"] and "disputed" in d["check"])

    flagged = [d for d in differences if is_own(d) and d["flagged"]]
    worst = max(flagged, key=lambda d: d["confidence"], default=None)
    return {
        "doc_id": doc_id,
        "lang": lang,
        "title": doc_id,
        "text": text.partition("<!--")[0],
        # What follows `<!--` stands for code and links, which are no part of the text.
        "text_hash": md5(text.encode()).hexdigest(),
        "file": f"{lang}/{doc_id}.md",
        "n_tokens": len(text.split()),
        "topics": [],
        "flagged": bool(worst),
        "priority": worst["confidence"] if worst else 0.1,
        "kind": VERSION_KINDS[worst["kind"]] if worst else "consistent",
        "finding": worst and worst["message"],
    }


def _write(folder, name, table):
    (folder / name).mkdir(parents=True, exist_ok=True)
    files = [f"{name}/part-{n}.parquet" for n in range(_PARTS)]
    for n, file in enumerate(files):
        pq.write_table(table.filter(bucket_of(table["doc_id"], _PARTS) == n), folder / file)
    return {"rows": len(table), "files": files}
