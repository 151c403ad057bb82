"""From tables to plots, files and widgets. Nothing here computes a result."""
