"""How much smaller the advice makes real vectors, checked on the files: python -m benchmarks.advice --help"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import embexplore as ee
from benchmarks import held_out
from benchmarks.job import METRICS
from embexplore.survival.advice.result import Advice

_KEEP = 0.8
_LEARNED_BYTES = 40
_PLAIN_DTYPES = ("float32", "float16", "int8")


def _read_back(advice: Advice, folder: Path) -> np.ndarray:
    advice.space.save(folder / "advised.safetensors", dtype=advice.choice.recipe.dtype, force=True)
    return ee.load(folder / "advised.safetensors").vectors


def _shares(shares: list[float]) -> str:
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def _bytes_for_the_target(
    data: held_out.HeldOut, dtypes: tuple[str, ...] | None, folder: Path
) -> tuple[float, str]:
    """Bytes a word with the tables, and the table's cells: the choice, and what brute force finds in its file."""
    space = ee.Space(map(str, range(len(data.rows))), data.rows)
    advice = ee.shrink(space, keep=_KEEP, dtype=dtypes, query_vectors=data.queries)
    stored, asked = _read_back(advice, folder), data.queries[advice.judge.queries.ids]
    shares = [
        held_out.kept(
            held_out.nearest(data.rows, asked, metric),
            held_out.nearest(stored, advice.space.project(asked), metric),
        )
        for metric in METRICS
    ]
    np.testing.assert_allclose(shares, [advice.choice.kept[metric].mean for metric in METRICS])
    size, recipe = advice.choice.total_bytes / len(space), advice.choice.recipe
    shape = f"{recipe.method} {recipe.dims}, {recipe.dtype}" if recipe.method else recipe.dtype
    return size, f"{shape} | {size:.0f} | {_shares(shares)}"


def _learned_row(model: str | None, folder: Path) -> str:
    space = ee.load(model)
    advice = ee.shrink(space, bytes=_LEARNED_BYTES, method="learned")
    stored = ee.Space(space.words, _read_back(advice, folder))
    kept = ee.study(space, stored, queries=advice.judge.queries.labels()).results[0].neighbors_kept
    packed = next(one for one in advice.options if one.recipe.dtype == "packed" and one.recipe.method is None)
    return (
        f"| {space.name} | {advice.choice.recipe} | {_shares([kept.cosine, kept.euclidean])} "
        f"| {_shares([packed.kept[metric].mean for metric in METRICS])} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.advice", description=__doc__)
    parser.add_argument("--english", help="the folder of spaCy's en_core_web_lg 3.5.0")
    parser.add_argument("--portuguese", help="the folder of spaCy's pt_core_news_md 3.8.0")
    parser.add_argument("--data", nargs="*", choices=held_out.NAMES, default=held_out.NAMES)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the prepared data sets here")
    parser.add_argument("--no-learned", action="store_true", help="leave out the table that needs long fits")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("| Set | Plain dtypes | Bytes | Kept, % | Any dtype | Bytes | Kept, % | Fewer bytes |")
        print("|---|---|---:|---:|---|---:|---:|---:|")
        for name in options.data:
            data = held_out.held_out(name, options.keep or folder, getattr(options, name, None))
            (before, old), (after, new) = (
                _bytes_for_the_target(data, d, folder) for d in (_PLAIN_DTYPES, None)
            )
            print(f"| {name} | {old} | {new} | **{before / after:.1f}×** |", flush=True)
        if not options.no_learned:
            print(
                f"\n| Vectors | Choice at {_LEARNED_BYTES} bytes | Kept, % | packed alone, % |\n|---|---|---:|---:|"
            )
            for model in dict.fromkeys([None, options.portuguese]):
                print(_learned_row(model, folder), flush=True)


if __name__ == "__main__":
    main()
