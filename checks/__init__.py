"""The checks. Each module or package in a subfolder is one checker, and imports no other."""
