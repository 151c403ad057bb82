"""The instructor's sources, the students' versions of them, and what became of each cell."""
