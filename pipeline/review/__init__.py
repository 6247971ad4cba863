"""Reading finished runs: the queue, explanations, and what has changed."""
