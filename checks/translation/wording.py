"""Paired blocks that do not say the same: by their lengths, their sentences and their words."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.align.blocks.renderings import Renderings, renderings
from polydrift.align.blocks.viterbi import deviation
from polydrift.align.knowledge import Knowledge
from polydrift.align.words.segment_matching import maximum_subarrays
from polydrift.checks.interface import LIKELY, Check, Finding
from polydrift.checks.translation import CHANGED, EXTRA, MISSING, PageChecker
from polydrift.kernels.arrays import Floats
from polydrift.text.quoting import quoted
from polydrift.text.sentences import is_finished, sentences
from polydrift.text.stems import Stemmed

# In nats: a pair's unrendered stretches must outweigh this to be worth weighing.
_LEAST_EVIDENCE = 7.0
# The logarithms of both stretches sum to more in under one in a hundred of otel's sound pairs.
_FREE_RENDERING = 4.0
# So much more than that, and the two have next to no word in common.
_UNRELATED = 2.0
# In standard deviations of length.
_LEAST_DEVIATION, _MOST_DEVIATION = 2.0, 8.0
# From here on no free translation explains the length of a block, or of a whole page.
_FAR_DEVIATION, _FAR_SHORTFALL = 7.0, 6.0


class Wording(PageChecker):
    name = "wording"
    checks = (
        Check("shortened", *MISSING, "A block says much less than its source, or breaks off."),
        Check("lengthened", *EXTRA, "A block says much more than its source."),
        Check("wording", *CHANGED, "Two blocks of about one length say different things."),
    )

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterable[Finding]:
        return _findings(aligned) if aligned.prose_pairs else ()


def _findings(aligned: Aligned) -> Iterator[Finding]:
    pairs, pairing = aligned.prose_pairs, aligned.pairing
    lost, gained = (
        maximum_subarrays(_evidence(aligned, own, name, skeleton.words), own.starts)[0]
        for own, name, skeleton in zip(
            renderings(aligned), ("source_words", "words"), aligned.skeletons, strict=True
        )
    )
    both = [(aligned.source.length(s), aligned.translation.length(t)) for s, t in pairs]
    lengths = np.array(both)
    deviations = np.array([deviation(*own, *pairing.proportion) for own in both])
    # In letters of the source: what each translation has over, and what its neighbours have.
    excess = lengths[:, 1] / math.exp(pairing.proportion.ratio) - lengths[:, 0]
    beside = np.concatenate(([0], excess, [0]))
    made_up = np.maximum(-beside[:-2] * np.sign(excess), -beside[2:] * np.sign(excess))
    # A page that is too short throughout has it laid to the pair that lacks the most.
    shortfalls = np.zeros(len(pairs))
    shortfalls[excess.argmin()] = -pairing.imbalance(*lengths.sum(0))
    is_shorter = (deviations < 0) | (shortfalls > _LEAST_DEVIATION)
    features = {
        "deviation": np.abs(deviations).clip(max=_MOST_DEVIATION),
        "shortfall": shortfalls.clip(0, _MOST_DEVIATION),
        "made_up": (made_up / (np.abs(excess) + 1)).clip(0, 1),
        "unrendered": np.log1p(np.where(is_shorter, lost, gained)),
        "unrelatedness": (np.log1p(lost) + np.log1p(gained) - _FREE_RENDERING).clip(0),
    }
    is_uneven = np.maximum(features["deviation"], features["shortfall"] * 2) > _LEAST_DEVIATION
    for n in np.flatnonzero(is_uneven | (lost + gained > _LEAST_EVIDENCE)).tolist():
        texts = [skeleton.text(blocks) for skeleton, blocks in aligned.sides(pairs[n])]
        if texts[0] != texts[1]:
            own = {name: float(values[n]) for name, values in features.items()}
            yield _finding(aligned, pairs[n], texts, bool(is_shorter[n]), own)


def _evidence(aligned: Aligned, own: Renderings, name: str, words: Stemmed) -> Floats:
    """Each word's log likelihood ratio: of having no counterpart, against having one."""
    usual = aligned.team.rendering_rates(name, aligned.pair.view.fold, words.stems)[own.terms]
    usual = np.maximum(usual.clip(max=0.97), own.chances)
    ratios = np.where(own.is_rendered, own.chances / usual, (1 - own.chances) / (1 - usual))
    return np.asarray(np.log(ratios))


def _finding(
    aligned: Aligned,
    bead: Bead,
    texts: Sequence[str],
    is_shorter: bool,
    features: dict[str, float],
) -> Finding:
    ours, theirs = (len(sentences(text)) for text in texts)
    features["sentences"] = max(-2, min(2, ours - theirs if is_shorter else theirs - ours))
    features["is_flat"] = aligned.source.is_in_sentences
    version = f"The {aligned.lang} version"
    where = f"{quoted(texts[0])} in the {aligned.source_lang} source"
    there, here = aligned.places(bead)
    check, much = ("shortened", "less") if is_shorter else ("lengthened", "more")
    message = f"{version} says {much} than {where}."
    is_last = bead.translation.stop == len(aligned.translation)
    is_cut = is_shorter and features["deviation"] >= _LEAST_DEVIATION
    if is_cut and is_last and is_finished(texts[0]) and _breaks_off(aligned, texts[1]):
        message = f"{version} breaks off in the middle of {where}. Translate the rest."
    elif max(features["deviation"], features["shortfall"]) < _LEAST_DEVIATION:
        message = f"{version} seems not to say the same as {where}."
        check = "wording"
        if features["unrelatedness"] < _UNRELATED:
            return Finding.at(aligned.pair, check, message, here, there, features)
    elif not _is_far_off(features):
        return Finding.at(aligned.pair, check, message, here, there, features)
    return Finding.at(aligned.pair, check, message, here, there, log_odds=LIKELY)


def _breaks_off(aligned: Aligned, text: str) -> bool:
    """Some languages, such as Thai, mark the end of no sentence."""
    return (text[-1:].isalnum() or text.endswith(",")) and any(
        map(is_finished, aligned.translation.texts)
    )


def _is_far_off(features: dict[str, float]) -> bool:
    """Return whether sentences make one block about three times as long as the other."""
    is_whole_page = features["shortfall"] >= _FAR_SHORTFALL
    is_of_sentences = features["sentences"] >= 2 and not features["is_flat"]
    is_large = features["deviation"] >= _FAR_DEVIATION and features["made_up"] < 0.5
    return is_large and (is_whole_page or is_of_sentences)
