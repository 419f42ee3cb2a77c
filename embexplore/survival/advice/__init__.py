"""Advice on size: the smallest vectors that keep the neighbours, or the best that fit."""
