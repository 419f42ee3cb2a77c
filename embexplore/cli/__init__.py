"""The ``embexplore`` command. Each subcommand is a module here, imported only when it is run."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from embexplore._support import ledger
from embexplore._support.text import listing, visible
from embexplore.cli.console import Console
from embexplore.errors import EmbexploreError, OptionError
from embexplore.feedback import listening

COMMANDS = (
    "compare",
    "near",
    "pair",
    "odd",
    "study",
    "examples",
    "evaluate",
    "reduce",
    "plot",
    "serve",
    "info",
    "models",
    "cache",
)
_INTERRUPTED = 130
_OTHER_TOOLS_NAMES = {"-n": "-k", "--top": "-k", "--topn": "-k", "-o": "--plot", "--plot": "-o"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        """Every mistake ends as one line."""
        try:
            with listening(Console()), ledger.guarded():
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()  # Here a closed pipe ends quietly. At exit, Python would report it.
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise _failure(_with_advice(error, ctx), error.exit_code) from None
        except OptionError as error:
            raise _failure(_with_flag(error), click.UsageError.exit_code) from None
        except EmbexploreError as error:
            raise _failure(str(error)) from None
        except MemoryError:
            raise _failure("Out of memory: use --limit to load fewer words, or ask for less.") from None
        except BrokenPipeError:
            raise  # click ends quietly, as a reader like `head` expects.
        except OSError as error:
            raise _failure(f"{error.filename or 'Cannot go on'}: {error.strerror or error}.") from None
        except KeyboardInterrupt:
            raise _failure("Interrupted.", _INTERRUPTED) from None


def _failure(message: str, exit_code: int = 1) -> click.ClickException:
    failure = click.ClickException(visible(" ".join(message.split("\n"))))
    failure.exit_code = exit_code  # type: ignore[misc]
    return failure


def _with_advice(error: click.UsageError, root: click.Context) -> str:
    message, command = error.format_message(), root.invoked_subcommand
    if command is None:
        return f"{message} Choose {listing(COMMANDS, 'or')}."
    if isinstance(error, click.NoSuchOption) and error.ctx is not None:
        known = {flag for option in error.ctx.command.params for flag in option.opts}
        if (meant := _OTHER_TOOLS_NAMES.get(error.option_name)) in known:
            return f"No such option '{error.option_name}': use {meant}."
    return (
        f"{message} See '{error.ctx.command_path if error.ctx else f'{root.command_path} {command}'} --help'."
    )


def _with_flag(error: OptionError) -> str:
    """The library names a keyword argument, where the user typed an option."""
    if not error.option:
        return str(error)
    dashes = "-" if len(error.option) == 1 else "--"
    return dashes + error.option.replace("_", "-") + str(error).removeprefix(error.option)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="embexplore")
def cli() -> None:
    """Explore word vectors: nearest words by cosine (the angle between two vectors) and by Euclidean distance
    (the gap between their tips), before and after reducing the dimensions.

    \b
    Start with:
      embexplore compare mouse
      embexplore compare rato -m cbow_s300.txt --plot rato.png
      embexplore study
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Files and pipes get the same bytes on every system. ASCII means that no locale is set.
            if not stream.isatty() or stream.encoding == "ascii":
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")
    # On Windows, click would turn the * of an expression, or the word ?, into file names.
    cli(prog_name="embexplore", windows_expand_args=False)
