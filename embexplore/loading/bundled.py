"""The sample that comes with the package, and the files beside it."""

from pathlib import Path

SAMPLE_NAME = "bundled sample"


def bundled_file(name: str) -> Path:
    """A file of `data/`, which is inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "data" / name
    return installed if installed.exists() else package.parent / "data" / name
