"""Checks of the entries of a catalogue against their source strings."""
