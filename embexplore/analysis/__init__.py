"""The questions that can be asked of one space or of two, and their results."""
