"""Running the signals over a corpus, and writing what they find."""
