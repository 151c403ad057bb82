"""PU classifiers, one method a file. Nothing here knows a user or an item."""
