"""How `files/` was made. With a checkout of commit 51d44eb (version 0.1.0) in OLD:

    PYTHONPATH=OLD python tests/released/write_files.py NEW_FOLDER

Never replace those files with a later version's: they stand for the ones that users have.
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from contents import ALIASES, PROJECTIONS, UNSPACED, VECTOR_FILES, matrix

from embexplore.cli import cli


def reduce(words, options):
    with TemporaryDirectory() as folder:
        model = Path(folder, "model.npz")
        aliases = {"aliases": list(ALIASES), "alias_rows": list(ALIASES.values())}
        np.savez(model, words=words, vectors=matrix(len(words)), **aliases)
        cli.main(["reduce", "-m", str(model), *options.split()], standalone_mode=False)


def write_all():
    for name, (words, dtype) in VECTOR_FILES.items():
        options = f"-o {name} --dtype {dtype}"
        if name == "matrix-apart.kv":  # The layout of a large model, which would otherwise take 40 MB.
            with patch("embexplore.writing.keyed._FEWEST_VALUES_APART", 0):
                reduce(words, options)
        else:
            reduce(words, options)
    for name, options in PROJECTIONS.items():
        reduce(UNSPACED, f"--save-projection {name} {options}")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    with chdir(sys.argv[1]):
        write_all()
