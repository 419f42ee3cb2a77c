"""From what the user typed to a point, and two spaces on the words that both have."""
