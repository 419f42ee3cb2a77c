"""Figures that a command writes. matplotlib is slow to import, so it waits until one is asked for."""

from typing import TYPE_CHECKING

from embexplore.feedback import notice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_figure(path: str | None) -> None:
    """Fail on a bad name before the work, and not after it."""
    if path is not None:
        from embexplore.plots.saving import check_figure_path

        check_figure_path(path)


def write_figure(figure: "Figure", path: str) -> None:
    from embexplore.plots.saving import save_figure

    save_figure(figure, path)
    notice(f"Wrote {path}.")
