"""From interactions to ranked items, for all users at once."""
