"""A process that runs students' code, and the walls around it."""
