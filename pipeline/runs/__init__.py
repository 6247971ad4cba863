"""A run on storage: its directory, lease, manifest and tables."""
