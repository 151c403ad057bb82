"""The MIME types of two kinds of output that a notebook's cell can have.

They have a file of their own so that a lesson need not import nbformat, which takes seconds.
"""

WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = "application/vnd.pu-lib.still+json"  # the outputs that stand in for a widget
