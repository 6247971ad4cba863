"""What changed between two revisions of one file."""
