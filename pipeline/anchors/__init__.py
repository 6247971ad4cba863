"""Comparing views by their anchors, and what a run's model keeps of them."""
