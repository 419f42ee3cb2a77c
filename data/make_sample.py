"""Cut the bundled sample from spaCy's en_core_web_lg 3.8.0.

    python data/make_sample.py PATH_TO_THE_MODEL_FOLDER

The rule looks only at spelling and at the model's own order, which is by frequency.
"""

import re
import sys
from pathlib import Path

import numpy as np

import embexplore as ee

SIZE = 30_000
ORDINARY = re.compile(r"[a-z]{2,}|a|i")


def main(model_folder: str) -> None:
    space = ee.load(model_folder)
    # A row goes by its commonest spelling, such as "Paris". It counts if its lower-case form finds it too.
    chosen = [
        (word.lower(), row)
        for row, word in enumerate(space.words)
        if ORDINARY.fullmatch(word.lower())
        and space.vocabulary.row_of(word.lower()) == row
        and space.vectors[row].any()
    ][:SIZE]
    words, rows = zip(*chosen, strict=True)
    target = Path(__file__).with_name("english-30k.npz")
    np.savez_compressed(target, words=np.array(words), vectors=space.vectors[list(rows)].astype(np.float16))
    print(f"{target}: {len(words):,} words, {target.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
