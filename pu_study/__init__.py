"""What only the study needs. It is internal, beyond what released notebooks call."""
