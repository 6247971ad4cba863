"""Which blocks of a translation are missing, extra, changed or untranslated."""
