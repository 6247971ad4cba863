"""Running each signal over a corpus, and writing what they find."""
