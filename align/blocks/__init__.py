"""Which blocks of a translation stand for which blocks of its source."""
