"""How results are laid out, for a terminal, a notebook or a page."""
