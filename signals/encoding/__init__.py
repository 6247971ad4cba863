"""What a pretrained multilingual sentence `encoder` adds, if a run is given one.

Its network reads a few hundred words a second, and its table of word pieces a hundred times as
many. So `skimming` looks every view up in the table, weighing pieces by their `usage`, and the
network is kept for `rereading` the doubtful, and for the `novelty` of passages.
"""
