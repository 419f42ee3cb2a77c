"""Exact search. Cheap products with a known error make a shortlist, and float64 decides."""
