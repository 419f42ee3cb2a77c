"""The map of a vocabulary: where each word is drawn, and what a reduction does to it."""
