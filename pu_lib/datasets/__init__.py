"""From files to interactions and ratings. Nothing here knows a model."""
