"""Joining the signals: each view's priority, and what was found in it.

Each finding has a measure and a cut-off, which follows what is usual in the corpus. Its odds are
even at the cut-off and grow with the measure. A view's odds are the sum of its findings'.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp

from polydrift.signals.anchors.rows import Floats, Ints
from polydrift.signals.norms import Expectation, Norm, learn_norm

# Columns with a row for each view: those of `pipeline.anchors.evidence`, and the topic model's
# `divergence`, which is NaN for a view that is too short for it.
Evidence = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Usual:
    """Among the views of one language that have their reference in another."""

    norms: dict[str, Norm]
    divergence: float  # four in five have less
    tied: float  # the share that fit their reference better than any rival
    renumbered: float  # the share in which a number of the source gave way to another


# By the view's language and its reference's.
Norms = dict[str, dict[str, Usual]]


class Finding(NamedTuple):
    kind: str
    sentence: str  # to be formatted with the view's evidence


_VERSION = "The {lang} version "
# From causes to symptoms: a wrong subject also changes the topics, the length and the numbers.
FINDINGS = {
    name: Finding(kind, sentence)
    for name, kind, sentence in [
        ("untranslated", "untranslated", _VERSION + "is {untranslated:.0%} in {untranslated_lang}"),
        ("subject", "different_subject", "The names, numbers and terms do not agree"),
        ("unrelated", "different_subject", "The versions share little but a name, if that"),
        ("code", "missing_content", "Code blocks missing from {lang}: {lost_code_blocks}"),
        ("sections", "missing_content", "Sections missing from {lang}: {lost_sections}"),
        ("versions", "missing_content", _VERSION + "has {changed_versions}"),
        ("less", "missing_content", _VERSION + "says less than the source"),
        ("numbers", "missing_content", _VERSION + "has {changed_numbers}"),
        ("digression", "extra_content", _VERSION + "has a part that {reference_lang} lacks"),
        ("more", "extra_content", _VERSION + "says more than the source"),
        ("topics", "extra_content", "One version dwells on topics that another lacks"),
    ]
}

_PRIORS = {
    "subject": Expectation(-0.7, 0.5, 0.1),
    "namesake": Expectation(0.5, 0.5, 0.1),
    "digression": Expectation(8.3, 0.5, 0.1),
    "less": Expectation(0.0, 0.2, 0.07),
    "more": Expectation(0.0, 0.15, 0.06),
}
_UNSEEN = Usual({name: prior.norm for name, prior in _PRIORS.items()}, 1.0, 1.0, 0.0)
# Anchors that tie fewer views to their documents know too little to overrule the topics.
_FEW_TIED = 0.2
# Either of these is enough to believe the anchors in full.
_GOOD_RIVAL, _CLEAR_DIVERGENCE = 0.25, 0.3
# The weight of the topics in a digression.
_STRAYING_TOPICS = 1.5
# These order the views below the cut-off. There a little divergence is noise, and a little
# discord or digression is all that a short text shows of a fault.
_SLOPES_BELOW = {"unrelated": 2.0, "subject": 0.7, "digression": 0.7}
_UNTRANSLATED_SHARE = 0.2
# The log odds of what is counted and not estimated, such as a code block that is gone.
_COUNTED = 3.0
# Any changed number is a finding where translations change one less often than this.
_RARELY = 0.1
# A version that says less than this share of what is usual beside its reference is `shorter`.
_SHORTER = 0.4


class Verdicts(NamedTuple):
    """For each view."""

    log_odds: Floats
    finding: NDArray[np.str_]  # a key of FINDINGS; empty below even odds
    is_shorter: NDArray[np.bool_]
    # Which of a document's views is the odd one shows best before each language's cut-off.
    oddness: Floats


def mismatch(discord: Floats) -> Floats:
    return np.asarray(expit(2 * discord))


def learn_norms(evidence: Evidence) -> Norms:
    norms: Norms = {}
    for lang, reference, _, views in _language_pairs(evidence):
        measures = _measures(views)
        divergences = np.sort(np.nan_to_num(views["divergence"]))
        renumbered = views["changed_numbers"][views["discord"] < 0] != ""
        norms.setdefault(lang, {})[reference] = Usual(
            {name: learn_norm(*measures[name], prior) for name, prior in _PRIORS.items()},
            float(divergences[len(divergences) * 4 // 5]),
            float(np.mean(views["fit"] > views["rival_fit"])),
            float(renumbered.sum() / (len(renumbered) + 20)),
        )
    return norms


def judge(evidence: Evidence, norms: Norms) -> Verdicts:
    n = len(evidence["lang"])
    odds, is_shorter = np.empty((len(FINDINGS), n)), np.empty(n, bool)
    for lang, reference, rows, views in _language_pairs(evidence):
        usual = norms.get(lang, {}).get(reference, _UNSEEN)
        found = _log_odds(views, usual)
        odds[:, rows] = [_bent(found[name], _SLOPES_BELOW.get(name, 1)) for name in FINDINGS]
        more, lengths = _measures(views)["more"]
        is_shorter[rows] = more - usual.norms["more"].at(lengths)[0] < np.log(_SHORTER)
    odds[:, evidence["is_source"]] = -np.inf
    total = logsumexp(odds, axis=0)
    first = np.where((odds >= 0).any(axis=0), (odds >= 0).argmax(axis=0), odds.argmax(axis=0))
    finding = np.where(total >= 0, np.array(list(FINDINGS))[first], "")
    oddness = _where(~np.isnan(evidence["divergence"]), _measures(evidence)["subject"][0])
    return Verdicts(total, finding, is_shorter, oddness)


def _measures(views: Evidence) -> dict[str, tuple[Floats, Floats]]:
    """Each measure that has a norm, with the lengths on which that depends."""
    own, reference = np.log(views["bulk"]), np.log(views["reference_bulk"])
    divergence = np.nan_to_num(views["divergence"]).clip(0)
    shorter = np.minimum(own, reference)
    # Slices of a short text have few words, and stray by chance.
    assurance = 0.9 * np.minimum(own, np.log(4000))
    strays = views["digression"] + assurance + _STRAYING_TOPICS * np.sqrt(divergence)
    # A translator's glosses add bulk, but seldom a sentence.
    lost = 0.3 * views["lost_numbers"] - 0.6 * np.log(views["sentence_ratio"])
    return {
        "subject": (views["discord"] + 0.6 * divergence, shorter),
        "namesake": (np.log((views["name_fit"] + 0.05) / (views["rest_fit"] + 0.005)), shorter),
        "digression": (strays, 0 * own),
        "less": (reference - own + lost, reference),
        "more": (own - reference, reference),
    }


def _log_odds(views: Evidence, usual: Usual) -> dict[str, Floats]:
    value, centre, spread = {}, {}, {}
    for name, (value[name], lengths) in _measures(views).items():
        centre[name], spread[name] = usual.norms[name].at(lengths)
    above = {name: value[name] - centre[name] for name in value}
    has_words, divergence = ~np.isnan(views["divergence"]), views["divergence"]
    is_translation, share = views["is_translation"], views["untranslated"]
    # Below a discord of 0 no rival fits better, and near-duplicate documents come close to that.
    subject_cut = np.clip(centre["subject"] + 1, 0.05, 0.55)
    digression_cut = 1.5 + 1.9 * spread["digression"]
    topics_cut = np.clip(0.2 + 6 * usual.divergence, 0.2, 0.55)
    unrelated, topics = 8 * (divergence - 0.45), 4.4 * (divergence / topics_cut - 1)
    # A topic that has come to mean different things in two languages parts sound versions too.
    # So topics count only as far as the anchors bear them out.
    if usual.tied > _FEW_TIED:
        unrelated = np.minimum(unrelated, 2.5 * (above["namesake"] - 1))
        strays = above["digression"] - _STRAYING_TOPICS * np.sqrt(divergence.clip(0))
        topics = np.minimum(topics, 2 * (strays / spread["digression"] - 2.5))
    return {
        "untranslated": _where(share >= _UNTRANSLATED_SHARE, 8 * share),
        "subject": _where(has_words, _supported(4.5 * (value["subject"] - subject_cut), views)),
        "unrelated": _where(has_words, unrelated),
        "code": _counted(views["lost_code_blocks"]),
        "sections": _counted(views["lost_sections"]),
        "versions": _counted(views["changed_versions"] != ""),
        "less": _where(is_translation, _damped(above["less"] / spread["less"] - 2.2)),
        "numbers": _counted((views["changed_numbers"] != "") & (usual.renumbered < _RARELY)),
        "digression": _where(has_words, _damped(1.8 * (above["digression"] - digression_cut))),
        "more": _where(is_translation, _damped(above["more"] / spread["more"] - 3.8)),
        "topics": _where(has_words, _damped(topics)),
    }


def _supported(log_odds: Floats, views: Evidence) -> Floats:
    """Articles on a general notion have no names or numbers, and so fit each other poorly.

    A poor fit therefore flags a view only as far as a good rival or the topics bear it out.
    """
    topics = np.nan_to_num(views["divergence"]).clip(0) / _CLEAR_DIVERGENCE
    support = np.minimum(1, views["rival_fit"] / _GOOD_RIVAL + topics) ** 2
    return np.asarray(log_odds - (1 - support) * np.maximum(log_odds + 1, 0))


def _where(applies: NDArray[np.bool_], log_odds: Floats) -> Floats:
    return np.where(applies, log_odds, -np.inf)


def _counted(found: NDArray[Any]) -> Floats:
    return _where(found > 0, _COUNTED + np.log(np.maximum(found, 1)))


def _bent(log_odds: Floats, slope_below: float) -> Floats:
    return np.where(log_odds < 0, slope_below * log_odds, log_odds)


def _damped(excess: Floats) -> Floats:
    """Real corpora have long tails, so far past the cut-off each further step says less."""
    return 1.5 * np.where(excess > 0, np.log1p(np.maximum(excess, 0)), excess)


def _language_pairs(evidence: Evidence) -> Iterator[tuple[str, str, Ints, Evidence]]:
    """Each language and reference language, with the rows and the evidence of its views."""
    groups: dict[tuple[str, str], list[int]] = {}
    for row, pair in enumerate(zip(evidence["lang"], evidence["reference_lang"], strict=True)):
        groups.setdefault(pair, []).append(row)
    for pair in sorted(groups):
        rows = np.array(groups[pair])
        yield *pair, rows, {name: column[rows] for name, column in evidence.items()}
