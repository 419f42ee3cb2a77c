"""A map of chosen words, with arrows for analogies."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.figure import Figure

from embexplore._support.text import counted
from embexplore.analysis.word_map import WordMap, word_map_of
from embexplore.plots.arguments import check_space
from embexplore.plots.page import MARGIN, new_page, width_for
from embexplore.plots.scene import Label, Scene, Window, unnamed_sentence
from embexplore.plots.style import BODY, GREEN, INK, SMALL
from embexplore.spaces.base import BaseSpace

_WIDTH = 560.0
_ROOMY_FOR = 45  # words


def word_map(
    space: BaseSpace,
    words: Iterable[str] = (),
    *,
    arrows: Iterable[Sequence[str]] = (),
    layout: str = "pca",
    seed: int = 0,
) -> Figure:
    """The words in two dimensions, by "pca" or "tsne". `arrows` are pairs such as ``("uncle", "aunt")``."""
    check_space(space)
    found = word_map_of(space, words, arrows, layout=layout, seed=seed)
    width = _WIDTH * float(np.clip((len(found.words) / _ROOMY_FOR) ** 0.5, 0.7, 1.6))
    across, up = np.ptp(found.places, axis=0)
    aspect = float(np.clip(across / max(up, across / 4), 1.3, 2.4))
    size = BODY if len(found.words) <= 2 * _ROOMY_FOR else SMALL
    with new_page(width_for(1, width)) as page:
        how = "PCA" if found.variance_shown else f"t-SNE (seed {seed})"
        page.header(
            f"A map of {counted(len(found.words), 'word')}",
            f"Laid out by {how}, fitted on these words alone ({space.name}; {space.title}).",
            found.remarks,
        )
        page.top += 4
        if found.variance_shown:
            (panel,) = page.panels(1, width / aspect)
            axes = zip(("first", "second"), found.variance_shown, strict=True)
            page.name_axes(panel, *(f"{which} component ({share:.0%})" for which, share in axes))
        else:
            panel = page.panel(MARGIN, page.room, page.room / aspect)
            panel.axes.xaxis.set_visible(False)
            panel.axes.yaxis.set_visible(False)
            page.top += panel.height + 10
        scene = Scene(page, panel, Window.around(found.places, aspect, margin=0.09))
        for start, end in found.arrows:
            scene.arrow(
                found.places[start], found.places[end], gaps=(4, 4), color=GREEN, linewidth=1.4, zorder=2
            )
        scene.markers(
            found.places, linestyle="", marker="o", markersize=5, color=INK, zorder=4, label="words"
        )
        named = zip(found.words, found.places.tolist(), strict=True)
        unnamed = scene.label([Label(word, (x, y), 3, size=size) for word, (x, y) in named])
        page.paragraph(" ".join(filter(None, [*_cautions(found), unnamed_sentence(unnamed)])))
    return page.figure


def _cautions(found: WordMap) -> list[str]:
    if found.variance_shown:
        sentences = [
            f"The map shows {sum(found.variance_shown):.0%} of these words' variance. Words that are far apart here "
            "are at least as far apart in the full space, but words that look close may not be."
        ]
    else:
        sentences = [
            "t-SNE tries to keep close words together. Longer distances and directions mean nothing here."
        ]
    if found.arrows_shown is not None:
        sentences.append(f"The arrows are drawn at {found.arrows_shown:.0%} of their full length.")
    if found.arrow_cosine is not None:
        sentences.append(
            f"In the full space, the mean cosine between two arrows is {found.arrow_cosine:z.2f} (1 is parallel)."
        )
    return sentences
