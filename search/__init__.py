"""Finding the view of another document that fits a view best.

A view's bag of anchors is weighed by its language's glossary, and cut down to a short signature.
Signatures of any two languages can be compared, and an inverted index finds the candidates.

All weights are integers, so that no sum depends on the order or grouping of its terms.
"""
