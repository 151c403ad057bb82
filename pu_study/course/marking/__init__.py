"""Running the students' code, and adding its marks to those that the instructor entered."""
