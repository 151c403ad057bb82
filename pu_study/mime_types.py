"""Kinds of a cell's output. They stand alone so that a lesson need not import nbformat, which takes seconds."""

WIDGET = "application/vnd.jupyter.widget-view+json"
STILL = "application/vnd.pu-lib.still+json"  # the outputs that stand in for a widget
