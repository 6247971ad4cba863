"""From the sources that a user names to views and their tokens."""
