"""Explore word vectors."""
