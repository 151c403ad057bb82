"""What the methods share, and no student need read. ``columns`` and ``rescale`` stay outside: pickles name them."""
