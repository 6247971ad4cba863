"""--encoder, with the real model. Tests of it share one file, so that one process loads it."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client

from polydrift import jobs
from polydrift.align.embeddings.neighbours import Neighbours, gist_table
from polydrift.align.knowledge import Options
from polydrift.align.passages import new_passages
from polydrift.checks.article.embedded_openings import EmbeddedOpenings
from polydrift.checks.article.embedded_texts import EmbeddedTexts
from polydrift.checks.article.passages import Passages
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.encoder import loaded, pin
from polydrift.pipeline.scoring.learned import Learned
from polydrift.scoring.examination import nothing_learned
from polydrift.scoring.weights import shipped_weights
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.documents import Documents
from tests import needs
from tests.corpus import save, table
from tests.git import Repository

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QUICK = {"topics": 4, "sweeps": 12}
BEES = (
    "Bees are flying insects that gather pollen. They live in hives with a queen. "
    "Workers make honey from the nectar of flowers. In winter they keep each other warm."
)
RU_BEES = (
    "Пчёлы — летающие насекомые, собирающие пыльцу. Они живут в ульях с маткой. "
    "Рабочие пчёлы делают мёд из нектара цветов. Зимой они согревают друг друга."
)
RU_TAXES = "Налог платят государству с дохода. Парламент каждый год утверждает бюджет и ставки."


@pytest.fixture(scope="module")
def pinned():
    needs.module("torch")
    needs.module("transformers")
    loaded(pinned := pin(MODEL))
    return pinned


@pytest.fixture(scope="module")
def knowledge(pinned):
    blank = nothing_learned(["en", "ru"], Options(encoder=pinned))
    return replace(blank, encoder=lambda: loaded(pinned))


@pytest.fixture(scope="module")
def here():
    """A worker in this process, which has the model already."""
    with Client(
        processes=False,
        n_workers=1,
        threads_per_worker=1,
        dashboard_address=None,
        set_as_default=False,
    ) as client:
        yield client


@pytest.fixture(scope="module")
def leads(data, tmp_path_factory):
    views = pd.read_parquet(data / "aligned" / "wiki_leads_6lang.parquet")
    views = views[views["lang"].isin(["en", "ru"]) & views["text"].str.len().between(200, 600)]
    views = views[views.duplicated("doc_id", keep=False)].sort_values(["doc_id", "lang"])
    return save(views[:120], tmp_path_factory.mktemp("leads") / "views.parquet")


@pytest.fixture(scope="module")
def run(pinned, leads, here, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    jobs.run(leads, out, client=here, encoder=MODEL, **QUICK)
    return out


def beside_bees(texts, **measured):
    """A document for each Russian text. Its rows are the odd ones."""
    rows = [
        {"doc_id": str(n), "lang": lang, "text": own}
        for n, text in enumerate(texts)
        for lang, own in (("en", BEES), ("ru", text))
    ]
    columns = {name: np.repeat(np.array(values, float), 2) for name, values in measured.items()}
    return Documents.of(pa.Table.from_pylist(rows), blocks_of, ["en", "ru"], None, columns)


def skim(texts, knowledge):
    documents = beside_bees(texts, has_words=[1] * len(texts))
    return pd.DataFrame(EmbeddedTexts().measure(documents, knowledge).measures)[1::2]


def test_skimming_tells_another_subject_and_a_digression_with_no_glossary(knowledge, run):
    """It needs only to have seen what is usual in each language."""
    trained = Learned(Location.of(run / "model")).knowledge(knowledge.options)
    knowledge = replace(knowledge, learned=trained.learned)
    sound, wrong, padded = skim([RU_BEES, RU_TAXES, f"{RU_BEES} {RU_TAXES}"], knowledge).iloc
    for name in ("name_distance", "opening_distance", "whole_distance"):
        assert wrong[name] > sound[name] + 0.1
    for name in ("aside_from_rest", "aside_from_other"):
        assert padded[name] > sound[name] + 0.05


def test_neighbours_are_the_three_nearest_of_other_documents():
    gists = np.array([[cosine, 0] for cosine in (0.9, 0.1, 0.6, 0.5, 0.4)], np.float32)
    neighbours, gist = Neighbours.of(gist_table(list("abcde"), list(gists))), np.array([1, 0])
    assert neighbours.fit(gist, "a") == pytest.approx(0.5)
    assert neighbours.fit(gist, "new") == pytest.approx(2 / 3)
    for few in gist_table([], []), gist_table(list("abc"), list(gists[:3])), None:
        assert np.isnan(Neighbours.of(few).fit(gist, "a"))


def test_a_view_is_skimmed_alike_in_any_company_and_one_of_no_pieces_is_not(knowledge):
    together = skim([RU_TAXES * 500, "\u200b", "да", RU_BEES], knowledge)
    assert together["skimmed"].notna().tolist() == [True, False, True, True]
    assert together.iloc[3].equals(skim([RU_BEES], knowledge).iloc[0])


def test_the_top_of_the_queue_is_reread(knowledge):
    texts = [RU_BEES, RU_TAXES, RU_TAXES, RU_TAXES]
    documents = beside_bees(
        texts, priority=[0.5, 0.9999, 0.001, 0.5], skimmed=[1] * 4, may_be_odd=[1, 1, 1, 0]
    )
    measures = pd.DataFrame(EmbeddedOpenings().measure(documents, knowledge).measures)[1::2]
    sound, wrong = measures["definition_distance"][:2]
    assert sound < 0.3 < 0.7 < wrong
    assert measures[2:].isna().all(axis=None)


def test_the_encoder_finds_the_new_sentence_that_no_glossary_could(knowledge):
    pair = beside_bees([f"{RU_TAXES} {RU_BEES}"]).pair(1)
    learned = Passages().learn("ru", [pair], knowledge)
    [(start, end)], in_english = new_passages(pair, replace(knowledge, learned=lambda *_: learned))
    assert start == 0
    assert abs(end - len(RU_TAXES)) < 20
    assert sum(end - start for start, end in in_english) < len(BEES) / 5


@pytest.mark.parametrize("text", ["", "…", "\u200b", "蜜蜂。"])
def test_passages_cover_a_text_of_few_words_or_none(knowledge, text):
    passages = Passages().measure(beside_bees([text]), knowledge).tables["passages"].to_pandas()
    assert passages.groupby("lang")["end"].max().to_dict() == {"en": len(BEES), "ru": len(text)}
    assert passages["novelty"].between(0, 1).all()


def test_the_weights_leave_unread_views_alone():
    own = [m.name for signal in (EmbeddedTexts, EmbeddedOpenings) for m in signal.measures]
    for weights in shipped_weights()["encoder"].findings.values():
        assert BIAS not in weights
        assert {name.partition(".")[0] for name in weights} <= set(own)


def test_padded_batches_equal_the_model_on_each_sentence(pinned):
    import torch

    encoder, sentences = loaded(pinned), [BEES, "Yes.", "", RU_TAXES, "No, never."]
    ids = [encoder.pieces(sentence).ids for sentence in sentences]
    with torch.inference_mode():
        alone = [encoder._model(torch.tensor([[0, *own, 2]]))[0][0, 1:-1] for own in ids]
    np.testing.assert_allclose(encoder.in_context(ids), torch.cat(alone), atol=1e-4)


def test_a_sentence_longer_than_the_models_window_is_read_whole(pinned):
    ids = loaded(pinned).pieces("bee " * 600).ids[:520]
    assert loaded(pinned).in_context([ids]).shape == (520, 384)


def test_a_run_records_the_models_commit_and_is_moved_by_it(run, pinned, leads, here, tmp_path):
    assert json.loads((run / "_manifest.json").read_text())["settings"]["encoder"] == pinned
    assert len(pinned.removeprefix(f"{MODEL}@")) == 40
    assert table(run, "evidence")["skimmed"].eq(1).all()
    jobs.run(leads, tmp_path, client=here, **QUICK)
    assert "skimmed" not in table(tmp_path, "evidence")
    assert not table(tmp_path)["priority"].equals(table(run)["priority"])
    with pytest.raises(InputError, match="--encoder was unset"):
        jobs.run(leads, tmp_path, client=here, encoder=MODEL, **QUICK)


def test_score_measures_a_few_documents_as_the_run_did(run, leads, here, tmp_path):
    few = save(pd.read_parquet(leads)[:10], tmp_path / "few.parquet")
    jobs.score(few, tmp_path / "out", model=run, client=here, encoder=MODEL, sweeps=12)
    columns = ["doc_id", "lang", "opening_distance.z", "aside_from_rest.z", "neighbours_fit.z"]
    scored = table(tmp_path / "out", "evidence")[columns]
    assert len(scored.merge(table(run, "evidence")[columns])) == 10


@pytest.fixture
def folder(pinned, tmp_path):
    """It has the model's settings, and nothing else."""
    from huggingface_hub import hf_hub_download

    hf_hub_download(MODEL, "config.json", local_dir=tmp_path / "model")
    return tmp_path / "model"


def test_score_refuses_another_encoder(run, leads, folder, tmp_path):
    with pytest.raises(InputError, match=f"was trained with {MODEL}@"):
        jobs.score(leads, tmp_path / "out", model=run, encoder=folder)


def test_a_folder_is_known_by_its_files(folder):
    before = pin(str(folder))
    assert pin(before) == before
    (folder / "model.safetensors").write_bytes(b"other")
    assert pin(str(folder)) != before
    with pytest.raises(InputError, match="other files"):
        loaded(before)


def test_a_model_that_does_not_load_is_refused_before_the_work(folder, leads, here, tmp_path):
    with pytest.raises(InputError, match="--encoder: cannot load"):
        jobs.run(leads, tmp_path / "out", client=here, encoder=folder)
    assert not list(tmp_path.glob("out/_work/*/done/*/*"))


@pytest.mark.parametrize(
    ("model", "cause"),
    [("./no/such/folder", "neither a folder nor a name"), (".", r"has no config\.json")],
)
def test_what_is_no_model_is_refused(pinned, model, cause):
    with pytest.raises(InputError, match=cause):
        pin(model)


def test_a_missing_extra_gives_the_command(source, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r'pip install "\.\[encoder\]"'):
        jobs.run(source, tmp_path, encoder=MODEL)


def test_nothing_of_the_extra_is_imported_by_default():
    code = "import sys, polydrift.jobs.run, polydrift.jobs.score; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "huggingface_hub"} & set(imported)


SOURCE = "The server stores a copy of every file each night, and deletes the oldest after a month."
SOUND = "Der Server speichert jede Nacht eine Kopie jeder Datei und löscht alte nach einem Monat."
OTHER = (
    "Das Personal war sehr freundlich und hilfsbereit, und unser Zimmer war sauber und gemütlich."
)


@pytest.mark.parametrize(
    ("name", "form", "check"),
    [("a.md", "{}", "replaced_words"), ("a.json", '{{"help": "{}"}}', "entry_meaning")],
)
def test_compare_and_the_gate_find_a_sentence_of_the_right_length_that_says_otherwise(
    pinned, tmp_path, name, form, check
):
    site = Repository(tmp_path)
    site.commit({f"en/{name}": form.format(SOURCE), f"de/{name}": form.format(SOUND)})
    files = tmp_path / "en" / name, tmp_path / "de" / name
    assert not jobs.compare(*files, langs="en,de", encoder=pinned).flagged
    files[1].write_text(form.format(OTHER))
    assert not jobs.compare(*files, langs="en,de").flagged
    tree = {"since": "HEAD", "pattern": "{lang}/{path}.{md,json}", "source_lang": "en"}
    for result in (
        jobs.compare(*files, langs="en,de", encoder=pinned),
        jobs.check_tree(tmp_path, encoder=pinned, **tree),
    ):
        [found] = [d for d in result.differences if d.flagged]
        assert found.check == check
        assert "freundlich" in found.text[found.gained[0]["start"] : found.gained[0]["end"]]


def test_a_text_has_the_same_vectors_whatever_is_read_with_it(pinned):
    from polydrift.pipeline.encoder.network import Network

    network = loaded(pinned)
    texts = [network.pieces(text).ids for text in (SOURCE, SOUND, "", SOUND * 12)]
    texts += [texts[0][::-1].copy()]
    together = network.for_matching(texts)
    assert list(map(len, together)) == list(map(len, texts))
    fresh = Network(*pinned.rsplit("@", 1))
    for ids, vectors in zip(texts, together, strict=True):
        assert np.array_equal(fresh.for_matching([ids])[0], vectors)


def test_eight_bits_stay_close_beside_a_huge_token(pinned):
    import torch

    from polydrift.pipeline.encoder.quantised import quantise

    torch.manual_seed(0)
    model, tokens = torch.nn.Sequential(torch.nn.Linear(64, 32)), torch.randn(5, 64)
    tokens[0] *= 1000
    with torch.inference_mode():
        exact = model(tokens)
        quantise(model)
        assert ((model(tokens) - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03


def test_a_model_that_lacks_weights_is_refused(pinned, tmp_path):
    from safetensors.numpy import load_file, save_file
    from transformers import BertConfig, BertModel, BertTokenizer

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    tokenizer = BertTokenizer()
    tokenizer.save_pretrained(tmp_path)
    BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(tmp_path)
    weights = load_file(file := tmp_path / "model.safetensors")
    save_file({name: own.copy() for name, own in weights.items() if "query" not in name}, file)
    with pytest.raises(InputError, match=r"2 of the weights .* such as encoder.layer.0.attention"):
        loaded(pin(str(tmp_path)))
