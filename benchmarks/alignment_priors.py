"""What is believed of the aligner's weights before any label is seen. All is set by hand."""

_TEAM = {"expected": -0.5, "habit": -0.5, "is_confirmed": 1.0, "dissent": -0.4}
_GAP = _TEAM | {"size": 0.8, "brevity": -1.5, "share": 2.0, "replaced": -1.0, "absorbed": -0.5}
_LITERAL = _TEAM | {"is_replaced": 1.5, "is_only_gained": -0.7, "recurrences": -1.0}
_BLOCKS = {"has_heading": 0.5, "has_code": 0.5, "has_literal": 0.3, "imbalance": 0.1}
_LENGTH = {"deviation": 0.6, "sentences": 0.5, "excess": 0.3, "made_up": -1.0, "shortfall": 0.8}
_WORDS = {"unrendered": 0.8, "unrendered_too": 0.3, "unrelatedness": 2.0, "looseness": -0.5}
_NUMBER = {"is_small": -2.0, "has_same_digits": -3.0, "is_nearby": -1.0}
_INLINE = {
    "is_new": 0.7,
    "is_gone": 0.3,
    "is_translated": -3.0,
    "is_plain": -0.7,
    "is_inflected": -2,
}
_LINK = {"is_new": 0.5, "is_image": -1.5, "is_other_site": -1.0, "is_broken": 2.0}
_CODE = {"size": 0.4, "has_no_word": -1.5, "is_replaced": 0.3, "is_translated": -4.0}
_COPY = {"size": 0.7, "share": 4.0, "is_sentence": 1.0, "is_listed": -1.5, "is_confirmed": -1.0}

# The biases of some findings, and the weights that they share.
EXPECTED: list[tuple[dict[str, float], dict[str, float]]] = [
    ({"missing": 1.5, "extra": 0.3}, _GAP | _BLOCKS),
    (
        {"missing_sentences": -1.5, "extra_sentences": -2.0},
        _GAP | {"imbalance": 0.6, "is_paragraph": 1.5},
    ),
    (
        {"shortened": -5.5, "lengthened": -6.0, "wording": -6.0},
        _TEAM | _LENGTH | _WORDS | {"is_flat": -0.5, "is_far_off": 1.5},
    ),
    ({"number": -0.7, "version": 0.3}, _LITERAL | _NUMBER | {"is_flat": -0.5}),
    ({"inline_code": -1.5}, _LITERAL | _INLINE),
    ({"link": -1.5}, _LITERAL | _LINK),
    ({"code_line": -0.3}, _LITERAL | _CODE | {"is_in_string": -1.0, "is_prose": -1.0}),
    ({"copied": -1.5}, _COPY | {"expected": -0.5}),
]

# Differences that are to be flagged by themselves, on a page of about forty blocks. The sites'
# labels tell only of edits to the source, and not of a translator's slip, a link or a copy.
_PAGE = {"expected": 0.6}
_RENAMED = _PAGE | {"is_replaced": 1, "is_new": 1, "dissent": 0.33}
# Several sentences that make one of two paragraphs about three times as long as the other.
_FAR_OFF = {"is_far_off": 1, "deviation": 8, "sentences": 2, "excess": 4}
CLEAR: list[tuple[str, dict[str, float]]] = [
    ("missing", _PAGE | {"size": 0.7, "share": 0.03, "dissent": 1}),
    ("missing", _PAGE | {"has_heading": 1, "dissent": 0.33}),
    ("extra", _PAGE | {"size": 1.0, "share": 0.05, "dissent": 0.33}),
    ("missing_sentences", {"size": 0.7, "share": 0.15, "imbalance": 1.5, "is_paragraph": 1}),
    ("extra_sentences", {"size": 1.0, "share": 0.2, "imbalance": 2.0, "is_paragraph": 1}),
    ("shortened", {"deviation": 7, "shortfall": 6, "excess": 3, "is_flat": 1}),
    ("shortened", _PAGE | _FAR_OFF | {"shortfall": 3}),
    ("lengthened", _PAGE | _FAR_OFF),
    ("wording", _PAGE | {"unrendered": 3, "unrendered_too": 3, "unrelatedness": 2, "looseness": 1}),
    ("number", _RENAMED),
    ("number", {"expected": 0.2, "is_replaced": 1, "is_flat": 1}),
    ("version", _RENAMED),
    ("inline_code", _RENAMED),
    ("link", _RENAMED),
    ("link", _PAGE | {"is_broken": 1}),
    ("code_line", _RENAMED | {"size": 1.1}),
    ("copied", _PAGE | {"size": 1.0, "share": 0.05, "is_sentence": 1}),
]
