"""What only the study needs. It is internal."""
