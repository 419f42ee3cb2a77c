"""The Neighbours view as one file that needs no server: every answer is worked out first, and stored in it."""

from embexplore.explorer.sharing.page import ComparisonPage, compare_page

__all__ = ["ComparisonPage", "compare_page"]
