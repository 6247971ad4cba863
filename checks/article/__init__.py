"""Checks of whole views, and of articles that were written independently."""
