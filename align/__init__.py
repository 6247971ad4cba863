"""Building blocks that say which parts of two texts correspond. They find no fault."""
