"""A vocabulary with its rows, and the spaces that are derived from it."""
