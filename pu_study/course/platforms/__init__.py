"""The files that Canvas and Moodle hand out, and those that they take back."""
