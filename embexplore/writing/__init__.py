"""From a space to files that other tools can open."""
