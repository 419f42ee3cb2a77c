"""How results are laid out, for a terminal, a notebook, a page or a paper."""
