"""List the bundled sample's slurs and obscenities, which embexplore skips when it picks words itself.

    python data/make_skipped_words.py LDNOOBW/en cuss/index.js profane-words/words.json

README.md says where the three lists come from.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np

import embexplore as ee

# A word that starts with a listed one counts if the two are this close: "faggots" does, and "assess" does not.
LEAST_COSINE = 0.4
# These listed words make any compound obscene.
ROOTS = re.compile("fuck|shit|cunt|porn")
# Chosen by a model from LDNOOBW V2. All of that list would be too wide: it has "food" and "penguin".
FROM_V2 = """
    boning coloured cripple ejaculate fap gimp hoe hos midget prostitution savages scumbag stormfront turd
"""


def listed_words(ldnoobw: str, cuss: str, profane_words: str) -> set[str]:
    # cuss rates a word 2 if it is seldom used in clean text.
    rated_two = re.findall(r"^  '?([a-z]+)'?: 2,?$", cuss, re.MULTILINE)
    entries = [*ldnoobw.splitlines(), *rated_two, *json.loads(profane_words), *FROM_V2.split()]
    return {entry.lower() for entry in entries}


def main(paths: list[str]) -> None:
    space = ee.load(normalize=True)
    listed = listed_words(*(Path(path).read_text(encoding="utf-8") for path in paths)) & set(space.words)

    def is_derived(word: str) -> bool:
        stems = [word[:length] for length in range(3, len(word)) if word[:length] in listed]
        return any(np.dot(space[word], space[stem]) >= LEAST_COSINE for stem in stems)

    skipped = sorted(word for word in space.words if word in listed or ROOTS.search(word) or is_derived(word))
    target = Path(__file__).with_name("english-30k-skipped.txt")
    target.write_text("".join(f"{word}\n" for word in skipped), encoding="utf-8")
    print(f"{target}: {len(skipped):,} words")


if __name__ == "__main__":
    main(sys.argv[1:])
