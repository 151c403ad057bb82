"""The reader of users' own tables. ``user_table`` and ``item_table`` are its two doors.

A file passes through these steps:

1. ``files``, ``decoding`` and ``sources`` turn it into text.
2. ``layout`` and ``user_header`` find its separator and its header, and ``rows`` reads the cells under them.
3. ``user_columns`` and ``item_columns`` give each part a column, or raise ``doubts``.
4. ``left_out`` drops and counts the rows that hold no data.
5. ``values``, ``ratings``, ``dates`` and ``item_features`` turn the cells into ids, numbers, times and features.
"""
