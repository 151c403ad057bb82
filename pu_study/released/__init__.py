"""Helpers in the form in which released notebooks call them."""
