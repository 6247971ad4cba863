"""From tokens to a trained topic model, and what it says of each document."""
