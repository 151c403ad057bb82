"""Reading the tables that people save: likes in ``user_table``, and items in ``item_table``."""
