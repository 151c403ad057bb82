"""Paper 1's experiments, their fast path, and its claims."""
