"""A map of chosen words, with arrows for analogies. One word alone gives its neighbourhood."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.figure import Figure

from embexplore._support.arrays import Float64
from embexplore._support.text import counted
from embexplore.analysis.compare import compare
from embexplore.analysis.layout import spread_out
from embexplore.analysis.word_map import WordMap, word_map_of
from embexplore.errors import OptionError
from embexplore.plots.arguments import check_space
from embexplore.plots.neighborhood_figure import neighborhood_figure
from embexplore.plots.page import MARGIN, new_page, width_for
from embexplore.plots.scene import MOST_LABELS, Label, Scene, Window, unnamed_sentence
from embexplore.plots.style import BODY, GREEN, INK, SMALL, Style
from embexplore.queries.lookup import refuse_table
from embexplore.reduction import DEFAULT_METHOD, fit_options
from embexplore.spaces.base import BaseSpace
from embexplore.spaces.picking import skipped_words

_WIDTH = 560.0
_ROOMY_FOR = 45  # words
_CROWD: Style = {"linestyle": "", "marker": "o", "markersize": 3.4, "color": "#c3cad4", "markeredgewidth": 0}
_LABEL_ROOM = (32.0, 15.0)  # The least between two named dots, across and up, in points.


def word_map(
    space: BaseSpace,
    words: Iterable[str] = (),
    *,
    arrows: Iterable[Sequence[str]] = (),
    layout: str = "pca",
    seed: int = 0,
    reduced: BaseSpace | None = None,
    k: int | None = None,
) -> Figure:
    """The words in two dimensions, by "pca" or "tsne". `arrows` are pairs such as ``("uncle", "aunt")``.

    One word alone gives its neighbourhood: about 30 nearest words in `space` and in `reduced`, which by default is
    ``space.reduce()``. Each metric's `k` nearest are marked, 10 by default.
    """
    check_space(space)
    refuse_table(words, option="words")
    refuse_table(arrows, option="arrows")
    words, arrows = [words] if isinstance(words, str) else list(words), list(arrows)
    if len(words) != 1 or arrows:
        for name, value in (("reduced", reduced), ("k", k)):
            if value is not None:
                raise OptionError("is for the neighbourhood of one word: give only one.", option=name)
        return chosen_words_figure(space, words, arrows, layout=layout, seed=seed)
    if layout != "pca":
        raise OptionError("is always pca for one word's neighbourhood: leave it out.", option="layout")
    if reduced is None:
        reduced = space.reduced(DEFAULT_METHOD, fit_options(space.rows, None, seed=seed))
    return neighborhood_figure(compare(space, reduced, words[0], 10 if k is None else k))


def chosen_words_figure(
    space: BaseSpace,
    words: Sequence[str],
    arrows: Sequence[Sequence[str]],
    *,
    layout: str,
    seed: int,
    always_named: int = 0,
) -> Figure:
    """Where the words are too many to name, the first `always_named` and the arrows' words still are."""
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
        if len(found.words) <= MOST_LABELS:
            _draw_dots(scene, found.places)
            unnamed = unnamed_sentence(
                scene.label([_label(found, word, size) for word in range(len(found.words))])
            )
        else:
            unnamed = _draw_crowd(scene, found, always_named, skipped_words(space))
        page.paragraph(" ".join(filter(None, [*_cautions(found), unnamed])))
    return page.figure


def _label(found: WordMap, word: int, size: float) -> Label:
    x, y = found.places[word].tolist()
    return Label(found.words[word], (x, y), 3, size=size)


def _draw_dots(scene: Scene, places: Float64, size: float = 5, label: str = "words") -> None:
    scene.markers(places, linestyle="", marker="o", markersize=size, color=INK, zorder=4, label=label)


def _draw_crowd(scene: Scene, found: WordMap, always_named: int, skipped: frozenset[str]) -> str:
    """Too many words to name: light dots, and names spread over the picture. Gives a sentence for the caption."""
    scene.axes.plot(*found.places.T, **_CROWD, label="words")  # Names may cover these.
    required = list(dict.fromkeys([*range(always_named), *(end for arrow in found.arrows for end in arrow)]))
    others = [place for place, word in enumerate(found.words) if word not in skipped]
    named = spread_out(found.places * scene.scale / _LABEL_ROOM, required, others, most=MOST_LABELS)
    _draw_dots(scene, found.places[named], 3.2, "named")
    unnamed = scene.label([_label(found, word, SMALL)._replace(has_halo=True) for word in named])
    return f"Of the words, {len(named) - unnamed:,} are named, chosen to cover the picture."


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
