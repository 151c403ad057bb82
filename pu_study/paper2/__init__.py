"""Paper 2's experiments, and its claims."""
