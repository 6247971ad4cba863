"""Running each checker over a corpus, and writing what they find."""
