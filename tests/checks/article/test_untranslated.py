import pyarrow as pa
from generated import generate

from polydrift.align.knowledge import Options
from polydrift.checks.article.untranslated import Untranslated
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import nothing_learned
from polydrift.text.documents import Documents, Pair, views_in
from polydrift.text.language_identification import labels_of
from tests.catalogues import differences

EN = "The harbour was built after the great storm, and it is still used by the boats of the town."
VI = "Bến cảng được xây dựng sau cơn bão lớn, và đến nay vẫn được tàu thuyền của thị trấn sử dụng."
KO = "항구는 큰 폭풍이 지나간 뒤에 지어졌으며 지금도 마을의 배들이 이용하고 있다."
RU = "Гавань построили после большого шторма, и ею до сих пор пользуются лодки жителей города."
UK = "Гавань збудували після великого шторму, і нею досі користуються човни мешканців міста."
NAMES = (
    "Harbour Lights, The Long Winter Of The North, Songs From The Old Town, Before The Great Storm"
)


def messages(**texts):
    views = pa.table(
        {"doc_id": ["a"] * len(texts), "lang": list(texts), "text": list(texts.values())}
    )
    documents = Documents.of(
        views, blocks_of, list(texts), None, {"lists_meanings": [0] * len(texts)}
    )
    found = Untranslated().measure(documents, nothing_learned(list(texts), Options())).findings
    return [finding.message for finding in found]


def test_a_language_is_named_though_no_version_is_in_it():
    assert messages(ko=KO, vi=EN) == ["The vi version is 100% in en."]
    assert messages(ko=KO, vi=VI) == []


def test_a_list_of_titles_rightly_stays_as_it_is():
    assert messages(en=EN, vi="\n".join([VI, *[NAMES] * 4])) == []
    assert len(messages(en=EN, vi="\n".join([VI, *[EN] * 4]))) == 1


def test_one_translation_in_a_third_language():
    [found] = [d for d in differences("md", EN, RU, "uk") if d.flagged]
    assert (found.check, found.message) == ("foreign", "The uk version is 100% in ru.")
    assert not any(d.flagged for d in differences("md", EN, UK, "uk"))


def test_a_form_that_the_identifier_does_not_know_is_learned_but_a_wrong_language_is_not():
    def learned(texts):
        rows = {"doc_id": ["a"] * len(texts), "lang": ["zh"] * len(texts), "text": texts}
        [other] = views_in(pa.table({"doc_id": ["a"], "lang": ["ko"], "text": [KO]}), blocks_of)
        pairs = [Pair(view, other, False) for view in views_in(pa.table(rows), blocks_of)]
        return Untranslated().learn("zh", pairs, nothing_learned(["ko", "zh"], Options()))

    made_up = generate(0, 50)["text"].to_pylist()
    assert len(learned(made_up)["passes_for"]) > len(labels_of("zh"))
    assert learned([RU] * 50) == {}
