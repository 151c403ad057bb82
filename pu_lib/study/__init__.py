"""What the notebooks stand on. All of it is internal, and may change between releases."""
