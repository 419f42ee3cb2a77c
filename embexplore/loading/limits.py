"""The largest input that is read. Each limit is well above anything published."""

WIDEST = 65_536  # dimensions
LONGEST_WORD = 100_000  # characters: a "word" may be a whole paragraph
LONGEST_LINE = 4_000_000  # bytes
LARGEST_UNPACKED = 200_000_000_000  # bytes
MOST_FILES = 2_000  # searched in one folder or archive
DEEPEST_PACKING = 4  # archives and compression, one inside another

# Vectors shrink to a half or a tenth. A file that swells far more is refused once it passes the floor.
MOST_SWELLING = 250
SWELLING_FLOOR = 256_000_000  # bytes


def unpacked_allowance(packed_size: int | None) -> int:
    """How many bytes may come out of a file of this size."""
    if packed_size is None:
        return LARGEST_UNPACKED
    return min(LARGEST_UNPACKED, max(SWELLING_FLOOR, MOST_SWELLING * packed_size))
