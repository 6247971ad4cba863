"""Which document a view belongs to, if it is linked to none or to the wrong one.

A *candidate* is a view of a document that is *open*: it has no version in the seeker's language,
or one that fits it clearly worse than the seeker would.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import Floats

# The name of the weights that say how likely the best candidate is the right one.
PARTNER = "partner"
# A view that is linked to nothing seeks in so many of the largest languages.
SOUGHT_LANGUAGES = 8
# A seeker displaces a version only if its fit is this many times that one's, and this much more.
_CLEARLY_BETTER, _MARGIN = 1.25, 0.08
# What like topics add to a candidate's fit. They decide where few anchors are shared.
_TOPICS_SHARE = 0.12
# About the fit of the best of many unrelated views. It is added before a logarithm is taken.
_CHANCE = 0.03


class Candidates(NamedTuple):
    """The best candidate of each of some views."""

    fit: Floats
    topic_fit: Floats
    # The best fit with any other document's view in that language, the seeker's own included.
    other_fit: Floats
    # The `likeness` of the best candidate of another document, in any language.
    next_likeness: Floats

    def features(self) -> dict[str, Floats]:
        """Return what the weights of `PARTNER` apply to."""
        own = likeness(self.fit, self.topic_fit)
        return {
            "candidate_fit": np.log(self.fit + _CHANCE),
            "candidate_topics": self.topic_fit,
            "candidate_lead": np.log((self.fit + _CHANCE) / (self.other_fit + _CHANCE)),
            "candidate_margin": np.log((own + _CHANCE) / (self.next_likeness + _CHANCE)),
        }


def is_open(fit: Floats, incumbent_fit: Floats) -> NDArray[np.bool_]:
    """Return whether a seeker may take the place of a version with this fit, which is 0 if none."""
    return np.asarray((incumbent_fit == 0) | (fit > _CLEARLY_BETTER * incumbent_fit + _MARGIN))


def likeness(fit: Floats, topic_fit: Floats) -> Floats:
    """Return the number by which candidates are ranked."""
    return np.asarray(fit + _TOPICS_SHARE * topic_fit)
