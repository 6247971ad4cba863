from typing import TYPE_CHECKING, Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.differences import marked, print_differences
from polydrift.jobs.cli.flags import FullOption, JsonOption, RunArgument, with_flags
from polydrift.jobs.cli.output import print_json, print_line, print_table
from polydrift.pipeline.settings.evaluation import ExplainSettings

if TYPE_CHECKING:
    from polydrift.pipeline.review.explanation.values import Explanation, TopicShares, Version
    from polydrift.pipeline.tone.reading import DocumentTone

_SCORES = ("priority", "kind", "flagged", "score", "divergence", "mismatch", "outlier_lang")
_DocArgument = Annotated[
    str, typer.Argument(metavar="DOC", help="A document's id, or its title in any language.")
]


@with_flags(ExplainSettings)
def command(
    run: RunArgument,
    doc: _DocArgument,
    as_json: JsonOption = False,
    full: FullOption = False,
    **settings: Any,
) -> None:
    """Show where a document's versions differ: each difference, then topics and anchors."""
    explanation = jobs.explain(run, doc, **settings)
    if as_json:
        print_json(explanation)
        return
    _print_explanation(explanation, ExplainSettings.load(**settings).passages, full)
    if "tone" in settings:
        _print_tone(explanation.tone)


def _print_explanation(explanation: "Explanation", most_hints: int, is_full: bool) -> None:
    print_line(f"{explanation.doc_id}  {explanation.title}")
    print_table(_SCORES, [[explanation.scores[name] for name in _SCORES]])
    _print_differences(explanation, most_hints, is_full)
    # The findings have just been shown in full.
    told = tuple(d.message for d in explanation.differences)
    if sentences := [s for s in explanation.sentences if not s.endswith(told)]:
        print_line()
        for sentence in sentences:
            print_line(sentence)
    if explanation.topics:
        _print_topics(explanation.topics)
    for version in explanation.versions:
        _print_version(version)


def _print_differences(explanation: "Explanation", most_hints: int, is_full: bool) -> None:
    from polydrift.pipeline.review.stored import with_few_hints

    present = [d for d in explanation.differences if d.kind != "absent"]
    shown = present if is_full else with_few_hints(present, most_hints)
    print_differences(shown, is_full, _new_words(explanation))
    notes = [] if shown else ["No difference was found."]
    if more := len(present) - len(shown):
        notes.append(f"Unflagged differences not shown: {more:,}. To see them, add --full.")
    if absent := sorted(d.lang for d in explanation.differences if d.kind == "absent"):
        notes.append(f"Not translated into: {', '.join(absent)}.")
    for note in notes:
        print_line()
        print_line(note)


def _new_words(explanation: "Explanation") -> dict[tuple[str, str], str]:
    """Each passage that has new words, with them marked, by its difference and language."""
    quoted = {text for d in explanation.differences for text in (d.text, d.reference_text)}
    return {
        (passage.difference_id, version.lang): marked(
            passage.text, [(a - passage.start, b - passage.start) for a, b in passage.new_spans]
        )
        for version in explanation.versions
        for passage in version.passages
        # A quote that holds code is more than the passage.
        if passage.new_spans and passage.text in quoted
    }


def _print_topics(topics: "list[TopicShares]") -> None:
    """Each topic's words are those of the version that has most of it."""
    print_line()
    print_table(
        ("topic", *topics[0].shares, "words"),
        (
            (
                t.topic,
                *t.shares.values(),
                " ".join(t.words[max(t.shares, key=t.shares.__getitem__)]),
            )
            for t in topics
        ),
    )


def _print_version(version: "Version") -> None:
    print_line()
    print_line(f"{version.lang}: {version.title} ({version.n_characters:,} characters)")
    if version.kind:
        print_line(f"  {version.kind}, priority {version.priority:.3f}")
    if place := version.url or version.file:
        print_line(f"  {place}")
    if version.shared_anchors:
        print_line(f"  Shared anchors: {', '.join(version.shared_anchors)}")
    if version.unmatched_anchors:
        print_line(f"  Only here:      {', '.join(version.unmatched_anchors)}")


def _print_tone(tone: "DocumentTone | None") -> None:
    print_line()
    if tone is None:
        print_line("The tone run does not hold this document.")
        return
    if tone.gap is None:
        print_line("Fewer than two versions have a tone, so there is no gap.")
    else:
        print_line(
            f"The {tone.most_positive_lang} version is {tone.gap:.1f} standard deviations more "
            f"positive than the {tone.most_negative_lang} version. Take it as a lead to read."
        )
    print_table(
        ("lang", "tone", "words"),
        (
            (
                view.lang,
                view.standard_tone,
                view.reason or ", ".join(f"{w.word} {w.weight:+.1f}" for w in view.words),
            )
            for view in tone.views
        ),
    )
