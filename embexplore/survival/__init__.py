"""How well each metric's neighbours and pair values survive a reduction, measured over many words."""
