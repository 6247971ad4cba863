"""The differences that the edits of a git checkout have brought about. It needs no run."""
