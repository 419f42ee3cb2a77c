"""Lay out the bundled sample's map, as the explorer does for any other model.

python data/make_map.py
"""

from pathlib import Path

import numpy as np

import embexplore as ee
from embexplore.survival.map.layout import SAMPLE_FILE, layout_table


def main() -> None:
    table = layout_table(ee.load())
    target = Path(__file__).with_name(SAMPLE_FILE)
    np.save(target, table)
    print(f"{target}: {len(table):,} words, keeping {table[:, 2].mean():.1%} of cosine neighbours")


if __name__ == "__main__":
    main()
