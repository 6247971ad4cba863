import numpy as np

from polydrift import jobs
from tests.corpus import QUICK, generated, save, table


def test_translations_are_judged_against_their_source(client, tmp_path):
    views, faults = generated()
    sizes = views.groupby("doc_id").size()
    sound = [doc_id for doc_id in sizes.index[sizes == 3] if doc_id not in faults]
    texts = views.set_index(["doc_id", "lang"])["text"].sort_index()
    # The generated versions differ in their numbers of sentences, as no translation should.
    texts = texts.str.replace(r"(?m)^((?:[^.\n]+\.){5}).*", r"\1", regex=True)
    texts += "\n\n## API\n\nv2.4.1\n\n```\nserve --port 8080\n```\n"
    edits = [
        ("de", lambda text: text.partition("```")[0]),
        ("es", lambda text: text.replace("## API", "")),
        ("de", lambda text: text.replace("2.4.1", "2.3.0")),
        ("de", lambda text: text[:150] + text[-60:]),
        ("de", lambda text: "…"),
    ]
    for doc_id, (lang, edit) in zip(sound, edits, strict=False):
        texts[doc_id, lang] = edit(texts[doc_id, lang])
    source = save(texts.drop((sound[5], "en")).reset_index(), tmp_path / "source.parquet")
    jobs.run(source, tmp_path / "run", client=client, source_lang="en", **QUICK)
    scores = table(tmp_path / "run").set_index("doc_id").loc[sound]
    assert scores["finding"][:3].tolist() == [
        "The de version lacks the code block “serve --port 8080” under “API”. Translate it.",
        "The es version lacks the heading “API”. Translate it.",
        "The de version has 2.3.0 where the en source has 2.4.1.",
    ]
    missing, changed = "missing_content", "changed_content"
    assert scores["kind"][:5].tolist() == [missing, missing, changed, missing, missing]
    assert scores["reason"].iloc[5] == "no_source_view"
    assert np.isnan(scores["priority"].iloc[5])
    assert scores["flagged"][6:].mean() < 0.06
