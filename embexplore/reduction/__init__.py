"""The reduction methods, and their registry.

To add a method, subclass `LinearMethod` or `MatrixMethod` in a new module, and name it in `METHODS`. Every
command imports this module, so heavy imports go inside the method's functions.
"""

from typing import Any

from embexplore._support.checks import check_dims, check_seed, one_of, whole_number
from embexplore._support.text import listing
from embexplore.reduction.gaussian import RandomProjection
from embexplore.reduction.learned import Learned
from embexplore.reduction.method import FitOptions, Method
from embexplore.reduction.ppa import Ppa
from embexplore.reduction.principal import Pca, Svd
from embexplore.reduction.rescaling import check_rescale, rescaled
from embexplore.reduction.result import Reduction
from embexplore.reduction.truncate import Truncation
from embexplore.reduction.whitening import Whitening
from embexplore.vectors.metrics import rivals_named
from embexplore.vectors.rows import Rows

SVD, PCA, RANDOM = Svd(), Pca(), RandomProjection()
# The advice on size tries them in this order, and an earlier one wins a near tie.
METHODS: dict[str, Method] = {
    method.name: method for method in (SVD, PCA, RANDOM, Truncation(), Whitening(), Ppa(), Learned())
}
DEFAULT_METHOD = SVD
STUDIED_BY_DEFAULT = (SVD, PCA, RANDOM)


def method_of(given: Any, *, sets_width: bool = True) -> Method:
    """The method that a name or a scikit-learn transformer stands for. None is the default."""
    if given is None:
        return DEFAULT_METHOD
    if isinstance(given, Method):
        return given
    if isinstance(given, str):
        return METHODS[one_of("method", given, METHODS)]
    from embexplore.reduction.transformer import Transformer

    return Transformer(given, sets_width=sets_width)


def no_map_message(method: Method) -> str:
    able = listing([name for name, other in METHODS.items() if other.has_map], "or")
    return f"{method.name} has no map for vectors that are not in the vocabulary: use {able}, which have one."


def default_dims(width: int) -> int:
    return max(1, min(50, width // 2))


def fit_options(
    rows: Rows, dims: int | None, *, seed: int = 0, k: int = 10, metric: str | None = None
) -> FitOptions:
    """The user's arguments, checked."""
    return FitOptions(
        dims=default_dims(rows.dims) if dims is None else check_dims(dims, rows.dims),
        seed=check_seed(seed),
        k=whole_number("k", k, 1),
        metrics=rivals_named(metric),
    )


def reduce_rows(rows: Rows, method: Method, options: FitOptions, rescale: str | None = None) -> Reduction:
    check_rescale(rescale)
    fit = method.fit(rows, options)
    after, point_map = rescaled(fit, rows, rescale) if rescale else fit
    unscaled = method.unscaled(rows, fit.rows, options)
    return Reduction(method, options, rescale, rows, after, unscaled, point_map)
