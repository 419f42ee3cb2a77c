import threading
import webbrowser
from contextlib import closing, nullcontext, suppress
from dataclasses import asdict, replace
from time import sleep
from typing import TYPE_CHECKING

import click

from embexplore._support.text import visible
from embexplore.cli.console import Console
from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, k_option
from embexplore.cli.options.reducing import Reducing, reducing_options
from embexplore.codecs import DEFAULT_CODEC, codec_named
from embexplore.display.shell import flags
from embexplore.errors import QueryError
from embexplore.feedback import listening
from embexplore.queries.query import resolve
from embexplore.reduction import default_dims, method_of

if TYPE_CHECKING:
    from embexplore.explorer.core import Explorer
    from embexplore.explorer.settings import Compression


@click.command("serve", cls=Command)
@click.argument("query", nargs=-1)
@click.option(
    "--port", type=int, metavar="N", help="The port on 127.0.0.1. Default: 8377, or the next free one."
)
@click.option("--no-open", is_flag=True, help="Print the address, but do not open a browser.")
@k_option
@reducing_options(by_default=True)
@two_model_options
def command(
    query: tuple[str, ...], port: int | None, no_open: bool, k: int, reducing: Reducing, models: Models
) -> None:
    """The explorer, in a browser.

    Type a word, drag the dimensions, and watch both metrics' neighbours change. The query and the options set
    where it starts. It runs on this computer alone, until Ctrl-C.

    \b
    Examples:
      embexplore serve
      embexplore serve rato -m cbow_s300.txt --dims 20 --method pca
      embexplore serve --dtype int8
      embexplore serve -m glove.txt --against word2vec.bin --port 9000 --no-open
    """
    from embexplore.explorer.app import create_app
    from embexplore.explorer.server import listen, serving

    # The port comes first, so that a busy one is not discovered after a long load.
    with listen(port) as listener:
        explorer = open_explorer(" ".join(query) if query else None, k, reducing, models)
        with (
            serving(create_app(explorer), listener) as address,
            closing(explorer),
            suppress(KeyboardInterrupt),
        ):
            click.echo(f"The explorer is at {address} (Ctrl-C stops it).")
            if not no_open:
                # Some browsers hold their caller until they close.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            while True:
                sleep(1)


class _KeepingConsole(Console):
    """What was noticed on loading belongs on the page too."""

    def __init__(self) -> None:
        super().__init__()
        self.notices: list[str] = []

    def notice(self, message: str) -> None:
        super().notice(message)
        self.notices.append(visible(message))


def open_explorer(query: str | None, k: int, reducing: Reducing, models: Models) -> "Explorer":
    """Loads the models, and answers the first query here, where a long fit has a progress bar."""
    from embexplore.explorer.commands import Commands
    from embexplore.explorer.core import Explorer
    from embexplore.explorer.session import Session
    from embexplore.explorer.settings import Settings

    reducing.check(models, by_default=True)
    console = _KeepingConsole()
    with listening(console):
        space = models.load()
        session = Session(space, models.load_against())
    first = session.opening_word() if query is None else query
    compression = None if session.against else _compression(reducing, space.dims)
    start = Settings(first, k, reducing.seed, compression).checked()
    if query is not None and session.unfitted(start):
        resolve(space, query)  # A misspelt word must not come to light only after a long fit.
    session.fit(start)
    # Where our own choice of word fails, the page says why and the user types another.
    with suppress(QueryError) if query is None else nullcontext():
        session.compare(start)
    commands = Commands(_model_flags(models), space.vocabulary)
    return Explorer(session, start, commands, list(dict.fromkeys(console.notices)))


def _compression(reducing: Reducing, width: int) -> "Compression":
    from embexplore.explorer.settings import Compression

    describes_reduction = any(one is not None for one in (reducing.dims, reducing.method, reducing.rescale))
    is_rounding_alone = reducing.dtype is not None and not describes_reduction
    return Compression(
        original_dims=width,
        dims=default_dims(width) if reducing.dims is None else reducing.dims,
        method=None if is_rounding_alone else method_of(reducing.method),
        rescale=reducing.rescale,
        metric=reducing.metric,
        codec=DEFAULT_CODEC if reducing.dtype is None else codec_named(reducing.dtype),
        asked_bytes=reducing.bytes,
    )


def _model_flags(models: Models) -> list[str]:
    """Arguments that load the same models from any folder."""
    from embexplore.explorer.commands import anchored

    anywhere = replace(
        models,
        model=anchored(models.model),
        labels=anchored(models.labels),
        against=anchored(models.against),
        against_labels=anchored(models.against_labels),
    )
    return flags(**asdict(anywhere))
