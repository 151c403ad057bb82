"""The files that Canvas and Moodle hand out, and those that they take back.

To see which of a student's uploads is marked, start at ``submissions.py``.
"""
