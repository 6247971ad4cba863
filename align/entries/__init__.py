"""The entries of two catalogues, paired by their keys, and parsed in their messages' syntax."""
