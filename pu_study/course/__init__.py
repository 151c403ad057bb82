"""Releasing and marking assignments. Students get this package too, so it holds no solution."""
