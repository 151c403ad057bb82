"""Tools for instructors. They are not part of the wheel."""
