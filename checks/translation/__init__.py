"""Checks of a translated page against its source."""
