"""Running notebooks: papermill, their data and outputs, and working copies."""
