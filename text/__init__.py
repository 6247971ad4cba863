"""Text in any language: its blocks, sentences, words and values."""
