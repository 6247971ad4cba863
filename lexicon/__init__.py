"""Unsupervised lexicon classification on count matrices. Internal; no I/O and no Dask.

Equation numbers are those of the draft *Mixtures of Unsupervised Lexicon Classification*, which
builds on Eisenstein's BayesLex and breaks off at the Dirichlet process. A view has N tokens and
counts x. Word i has a share μᵢ of all tokens and a predictiveness γᵢ. Its probability is μᵢ(1 +
γᵢ) in a view of its own class and μᵢ(1 − γᵢ) in the other (Eq. 6). Both classes' probabilities sum
to 1 only if μ·γ has the same value A on either side of the lexicon.
"""
