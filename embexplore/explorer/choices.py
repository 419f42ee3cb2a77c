"""What the page's controls offer. It is read from the registries for each request."""

from embexplore.codecs import CODECS, DEFAULT_CODEC
from embexplore.display.result import Record
from embexplore.explorer.settings import MOST_NEIGHBORS, Settings, has_several_sizes
from embexplore.reduction import METHODS, STUDIED_BY_DEFAULT


def choices_record(width: int) -> Record:
    return {
        "methods": [
            {
                "name": name,
                "uses_seed": method.uses_seed,
                "fits_neighbors": method.fits_neighbors,
            }
            for name, method in METHODS.items()
        ],
        "codecs": [
            {"name": name, "has_several_sizes": has_several_sizes(codec, width)}
            for name, codec in CODECS.items()
        ],
        "studied_methods": [method.name for method in STUDIED_BY_DEFAULT],
        "most_neighbors": MOST_NEIGHBORS,
    }


def sizes_record(settings: Settings) -> Record | None:
    """The bytes a word of each space, and those that the codec could take. None where nothing is rounded."""
    compression = settings.compression
    if compression is None or not compression.rounds:
        return None
    return {
        "original": DEFAULT_CODEC.default_size(compression.original_dims),
        "reduced": compression.bytes_per_word,
        "allowed": list(compression.codec.sizes(compression.stored_dims)),
    }
