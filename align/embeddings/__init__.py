"""What a pretrained multilingual sentence `encoder` adds, if a run is given one.

Its network reads a few hundred words a second, and its table of word pieces a hundred times as
many. So every view is looked up in the table (`static_embeddings`), and the network is kept for
doubtful openings and for the novelty of passages (`token_matching`).
"""
