"""Reordering a run by its reviewers' verdicts, from its stored evidence alone."""
