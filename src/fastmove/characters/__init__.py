"""Controllers for side-view, top-down and point-and-click characters, and their input."""
