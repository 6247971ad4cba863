"""Imported last by the fork server, so that no worker's collector ever scans what came before."""

import gc

gc.freeze()
# Texts make lists of words by the million, and no cycles.
gc.set_threshold(100_000)
