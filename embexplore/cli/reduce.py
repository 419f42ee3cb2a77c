from pathlib import Path

import click

from embexplore import writing
from embexplore._support.text import byte_size, counted, listing, quote
from embexplore.cli.options.models import Models, one_model_options
from embexplore.cli.options.parsing import (
    Command,
    format_option,
    grouped,
    is_given,
    k_option,
    path_option,
    seed_option,
)
from embexplore.cli.options.reducing import (
    Reducing,
    dims_option,
    method_option,
    one_space,
    rescale_option,
)
from embexplore.cli.output import emit_blocks, emit_csv, emit_json
from embexplore.codecs import CODECS
from embexplore.display.blocks import Block, Paragraph
from embexplore.display.result import Record
from embexplore.errors import OptionError
from embexplore.feedback import notice
from embexplore.space import Space
from embexplore.survival.advice import Advice
from embexplore.survival.sampling import DEFAULT_SAMPLE
from embexplore.survival.shrink import shrink


def _share(_context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0.0
    if not 0 < share <= 1:
        raise OptionError(
            f"is {quote(text)}: give a share up to 100%, such as 0.5 or 50%.", option=option.name or ""
        )
    return share


@click.command("reduce", cls=Command)
@path_option(
    "-o", "--output", help="Where to write: .txt, .vec, .bin, .kv, .npz, .safetensors, .csv or .tsv."
)
@click.option(
    "--keep",
    callback=_share,
    metavar="SHARE",
    help="The fewest dimensions that keep this share of neighbours.",
)
@click.option(
    "--size", callback=_share, metavar="SHARE", help="The best that fits this share of the float32 size."
)
@click.option(
    "--metric", type=click.Choice(["cosine", "euclidean"]), help="The one that counts. Default: both."
)
@click.option(
    "--dtype",
    type=click.Choice(list(CODECS)),
    help="Default: float32, or with --size the best the file can hold.",
)
@path_option("--save-projection", help="Also store the fitted map, as an .npz of plain arrays.")
@click.option("--force", is_flag=True, help="Replace files that exist.")
@k_option
@click.option(
    "--sample",
    type=int,
    default=DEFAULT_SAMPLE,
    metavar="N",
    help=f"Words to search on, and as many to judge on. Default: {DEFAULT_SAMPLE}.",
)
@grouped("reducing", Reducing, dims_option("do not reduce"), method_option, rescale_option, seed_option)
@one_model_options
@format_option
def command(
    output: str | None,
    save_projection: str | None,
    force: bool,
    keep: float | None,
    size: float | None,
    metric: str | None,
    dtype: str | None,
    k: int,
    sample: int,
    reducing: Reducing,
    models: Models,
    output_format: str,
) -> None:
    """Write smaller vectors, or ask how small they can go.

    With --keep or --size it prints the trade-off, and then -o may be left out. With none of --dims, --keep and
    --size it converts. Without --method, --keep and --size try them all.

    \b
    Examples:
      embexplore reduce -m glove.txt --keep 0.9
      embexplore reduce -m glove.txt --size 50% -o half.safetensors
      embexplore reduce -m glove.txt --dims 100 -o small.bin --save-projection map.npz
    """
    goals = [f"--{name}" for name in ("dims", "keep", "size") if is_given(name)]
    if len(goals) > 1:
        raise click.UsageError(f"{listing(goals)} each set the width: give one of them.")
    advising = bool(goals) and reducing.dims is None
    if not (advising or output or save_projection):
        raise click.UsageError("Give -o FILE to write vectors, or --keep or --size for advice.")
    _check_targets(output, save_projection, dtype, force)

    advice = None
    if advising:
        dtypes = writing.dtypes_for(output) if dtype is None and size is not None and output else dtype
        advice = shrink(
            models.load(),
            keep=keep,
            size=size,
            method=reducing.method,
            metric=metric,
            dtype=dtypes,
            rescale=reducing.rescale,
            k=k,
            sample=sample,
            seed=reducing.seed,
        )
    space = advice.space if advice else one_space(models, reducing)
    dtype = advice.choice.recipe.dtype if advice and advice.choice else dtype or "float32"
    files: list[Path] = []
    if space is not None and save_projection is not None:
        # Where rounding alone wins, the map is the identity.
        mapped = space.reduce(space.dims, "truncate") if advice and not space.reduction else space
        mapped.save_projection(save_projection, force=force)
        files.append(Path(save_projection).expanduser())
    if space is not None and output is not None:
        files = [*space.save(output, dtype=dtype, force=force), *files]

        if size and files[0].stat().st_size > 1.5 * size * len(space) * space.origin.dims * 4:
            notice("--size counts the numbers' bytes. Words, aliases or a text format make this file larger.")

    _report(advice, _written(space, dtype, files) if space is not None and files else {}, output_format)
    if advice and space is None and (output or save_projection):
        raise click.ClickException("No file was written: ask for less, or try another --dtype or --method.")


def _check_targets(output: str | None, projection: str | None, dtype: str | None, force: bool) -> None:
    if output is not None:
        writing.check_target(output, dtype=dtype, force=force)
    if projection is not None:
        writing.check_projection_target(projection, force=force)
        if (
            output is not None
            and len({Path(name).expanduser().resolve() for name in (output, projection)}) == 1
        ):
            raise click.UsageError(f"-o and --save-projection both name {quote(output)}: give two files.")


def _written(space: Space, dtype: str, files: list[Path]) -> Record:
    reduction = space.reduction
    return {
        "files": [str(path) for path in files],
        "bytes": sum(path.stat().st_size for path in files),
        "words": len(space),
        "dims": space.dims,
        "dtype": dtype,
        "method": reduction and reduction.method.name,
        "variance_kept": reduction and reduction.variance_kept,
        "length_kept": reduction and reduction.length_kept,
    }


def _report(advice: Advice | None, written: Record, output_format: str) -> None:
    if output_format == "json":
        emit_json((advice.to_dict() if advice else {}) | written)
    elif output_format == "csv":
        emit_csv(advice.rows() if advice else [written | {"files": " ".join(written["files"])}])
    else:
        blocks: list[Block] = advice.blocks() if advice else []
        if written:
            text = (
                f"Wrote {listing(written['files'])} ({byte_size(written['bytes'])}): "
                f"{counted(written['words'], 'word')}, {counted(written['dims'], 'dimension')}, {written['dtype']}."
            )
            if written["method"]:
                text += " {method} kept {variance_kept:.0%} of the variance, {length_kept:.0%} of the length.".format(
                    **written
                )
            blocks.append(Paragraph(text))
        emit_blocks(blocks)
