from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import click

from embexplore import writing
from embexplore._support.text import counted, quote
from embexplore.cli.figures import check_figure, write_figure
from embexplore.cli.options.advising import Advising, advising_options
from embexplore.cli.options.models import Models, one_model_options
from embexplore.cli.options.parsing import (
    Command,
    NameIn,
    format_option,
    grouped,
    path_option,
    refuse_unused,
    seed_option,
)
from embexplore.cli.options.reducing import (
    Reducing,
    dims_option,
    method_option,
    metric_option,
    rescale_option,
)
from embexplore.cli.output import emit_blocks, emit_command, emit_csv, emit_json, note_beside_csv
from embexplore.cli.written import Written
from embexplore.codecs import CODECS, DEFAULT_CODEC
from embexplore.display.result import Record, Result
from embexplore.display.shell import command_line, flags
from embexplore.errors import OptionError
from embexplore.feedback import notice
from embexplore.reduction import method_of
from embexplore.reduction.truncate import Truncation
from embexplore.space import Space
from embexplore.survival.advice.result import Advice
from embexplore.survival.advice.text import caveats_of
from embexplore.survival.sampling import fewest_words

_EXAMPLE_OUTPUT = "small.safetensors"  # It holds every dtype.
_WORTH_A_NOTICE = 1.5  # A file this many times as large as its numbers.


@click.command("reduce", cls=Command)
@path_option("-o", "--output", help="Where to write. The ending sets the format, as in .npz, .bin or .txt.")
@advising_options
@click.option(
    "--dtype",
    type=NameIn(CODECS),
    help=f"Default: {DEFAULT_CODEC.name} or, with a target, the best that the output can hold.",
)
@path_option("--save-projection", help="Also store the fitted map, as an .npz of plain arrays.")
@path_option("--plot", help="With a target: draw neighbours kept against bytes, as .png, .svg or .pdf.")
@click.option("--force", is_flag=True, help="Replace files that exist.")
@grouped(
    "reducing",
    Reducing,
    dims_option("do not reduce, or let the target decide"),
    method_option,
    rescale_option,
    metric_option("The metric whose neighbours count. Default: both."),
    seed_option,
)
@one_model_options
@format_option
def command(
    output: str | None,
    advising: Advising,
    dtype: str | None,
    save_projection: str | None,
    plot: str | None,
    force: bool,
    reducing: Reducing,
    models: Models,
    output_format: str,
) -> None:
    """Write smaller vectors, or ask how small they can go.

    With a target (--keep, --size or --bytes), it tries the methods, widths and dtypes that you leave open, and
    prints the trade-off. Then -o may be left out. With neither a target nor --dims, it only converts.

    \b
    Examples:
      embexplore reduce -m glove.txt --keep 0.9 --plot sizes.png
      embexplore reduce -m glove.txt --bytes 40 -o small.safetensors
      embexplore reduce -m passages.npy --bytes 48 --query-vectors questions.npy
      embexplore reduce -m glove.txt --dims 100 -o small.bin --save-projection map.npz
    """
    _refuse_unused(advising, reducing, output=output, projection=save_projection)
    if output is not None:
        writing.check_target(output, dtype=dtype, force=force)
    if save_projection is not None:
        reducing.require_map()
        writing.check_projection_target(save_projection, force=force)
    check_figure(plot)

    advice = None
    loaded = models.load()
    if not advising.has_target:
        reducing.check(models, by_default=False)
        space: Space | None = reducing.applied_to(loaded, advising.k)
    elif dtype and output and advising.bytes and len(loaded) < fewest_words(advising.k):
        notice("There are too few words to measure, so --bytes only sets the size.")
        space = replace(reducing, dtype=dtype, bytes=advising.bytes).applied_to(loaded, advising.k)
    else:
        _refuse_repeated_rows(loaded, output)
        advice = advising.advise(loaded, reducing, _open_dtypes(dtype, output, save_projection))
        note_beside_csv(caveats_of(advice))
        space = advice.space
        if output and save_projection is None and _queries_need_a_map(advice):
            notice(
                "Queries must be changed as these vectors were: add --save-projection FILE to keep the map."
            )
        dtype = advice.choice.recipe.dtype if advice.choice else None

    results: list[Result] = [] if advice is None else [advice]
    if space is not None and (output or save_projection):
        results.append(_write(space, dtype or DEFAULT_CODEC.name, output, save_projection, force, advice))
    if advice is not None and plot is not None:
        write_figure(advice.plot(), plot)
    _report(results, None if output else _command_for(advice, models), output_format)
    if space is None and (output or save_projection):
        raise click.ClickException("No file was written: ask for less, or try another format or --method.")


def _refuse_unused(
    advising: Advising, reducing: Reducing, *, output: str | None, projection: str | None
) -> None:
    if output is None and projection is None:
        if not advising.has_target:
            raise click.UsageError("Give -o FILE to write vectors, or --keep, --size or --bytes for advice.")
        refuse_unused("force", because="without -o or --save-projection")
    if advising.has_target:
        return
    because = "without a target: add --keep, --size or --bytes"
    refuse_unused("within", "sample", "query_vectors", "plot", because=because)
    if not method_of(reducing.method).fits_neighbors:
        refuse_unused("k", "metric", because=because)
    if output is None:
        refuse_unused("dtype", because="on a projection: add -o FILE")
    reducing.note_unused_seed()


def _refuse_repeated_rows(space: Space, output: str | None) -> None:
    """Copies of a row would swell the file, and crowd out the neighbours that were measured."""
    if output is not None and (copies := writing.rows_written(space, output) - len(space)):
        raise OptionError(
            f"{quote(Path(output).name)} would repeat a row for each of {counted(copies, 'further key')}, so no "
            "target would hold for it: save as .safetensors, .npz or .parquet, or give --dims and no target."
        )


def _open_dtypes(dtype: str | None, output: str | None, projection: str | None) -> Sequence[str] | None:
    """The dtypes that the advice may choose from. None is all of them."""
    if dtype is not None:
        return [dtype]
    if output is not None:
        return writing.dtypes_for(output)
    return None if projection is None else [DEFAULT_CODEC.name]  # A projection does not round.


def _write(
    space: Space, dtype: str, output: str | None, projection: str | None, force: bool, advice: Advice | None
) -> Written:
    files: list[Path] = []
    if projection is not None:
        # Where rounding alone wins, the map is the identity.
        mapped = space.reduce(space.dims, Truncation()) if advice and not space.reduction else space
        mapped.save_projection(projection, force=force)
        files.append(Path(projection).expanduser())
    if output is not None:
        vector_files = space.save(output, dtype=dtype, force=force)
        files = [*vector_files, *files]
        size = sum(path.stat().st_size for path in vector_files)
        if advice and size > _WORTH_A_NOTICE * advice.options[0].total_bytes:
            notice(
                "The advice counts the bytes of the numbers. Words, or digits as text, make this file larger."
            )
    return Written.of(
        space, dtype, files, caveat=None if advice else space.caveat
    )  # The advice has given it.


def _queries_need_a_map(advice: Advice) -> bool:
    """Whether the user asks with new vectors, and the chosen ones are in other coordinates than those."""
    space = advice.space
    if space is None or advice.judge.queries.are_words:
        return False
    return space.reduction is not None or space.origin.preparation is not None


def _command_for(advice: Advice | None, models: Models) -> str | None:
    """The command that writes the choice."""
    if advice is None or advice.choice is None:
        return None
    recipe, maker = advice.choice.recipe, advice.judge.maker
    reduction = []
    if recipe.method is not None:
        method, options = method_of(recipe.method), maker.options
        reduction = flags(method=recipe.method, dims=recipe.dims, rescale=maker.rescale)
        if method.uses_seed and options.seed:
            reduction += flags(seed=options.seed)
        if method.fits_neighbors:
            reduction += flags(
                k=options.k, metric=options.metrics[0].name if len(options.metrics) == 1 else None
            )
    storage = flags(dtype=recipe.dtype, bytes=recipe.bytes_per_word if recipe.has_chosen_size else None)
    outputs = [
        "-o",
        _EXAMPLE_OUTPUT,
        *flags(save_projection="map.npz" if _queries_need_a_map(advice) else None),
    ]
    return command_line(["reduce", *flags(**asdict(models)), *reduction, *storage, *outputs])


def _report(results: list[Result], command: str | None, output_format: str) -> None:
    """The advice, what was written, or both. CSV has room only for the first."""
    if output_format == "json":
        record: Record = {} if command is None else {"command": command}
        for result in results:
            record |= result.to_dict()
        emit_json(record)
    elif output_format == "csv":
        emit_csv(results[0].rows())
    else:
        emit_blocks([block for result in results for block in result.blocks()])
        if command is not None:
            emit_command("To write it", command)
