"""What a second space depends on, and nothing else, so that settings which differ otherwise share one."""

from dataclasses import dataclass, replace

from embexplore._support.text import counted
from embexplore.codecs.codec import Codec
from embexplore.explorer.settings import Settings
from embexplore.reduction.method import FitOptions, Method
from embexplore.vectors.metrics import rivals_named


@dataclass(frozen=True)
class Derivation:
    method: Method | None
    options: FitOptions  # Those that the method does not read keep their defaults.
    rescale: str | None = None
    codec: type[Codec] | None = None
    asked_bytes: int | None = None

    @staticmethod
    def of(settings: Settings) -> "Derivation | None":
        """None where a second model takes its place."""
        if (compression := settings.compression) is None:
            return None
        method, options = compression.method, FitOptions(compression.stored_dims)
        if method and method.uses_seed:
            options = replace(options, seed=settings.seed)
        if method and method.fits_neighbors:
            options = replace(options, k=settings.k, metrics=rivals_named(compression.metric))
        derivation = Derivation(method, options, compression.rescale if method else None)
        if compression.rounds:
            return replace(derivation, codec=compression.codec, asked_bytes=compression.asked_bytes)
        return derivation

    def at_width(self, dims: int) -> "Derivation":
        return replace(self, options=replace(self.options, dims=dims))

    def without_rounding(self) -> "Derivation":
        return replace(self, codec=None, asked_bytes=None)

    @property
    def title(self) -> str:
        steps = []
        if self.method:
            steps.append(f"{self.method.name} at {counted(self.options.dims, 'dimension')}")
        if self.codec:
            size = self.asked_bytes or self.codec.default_size(self.options.dims)
            steps.append(f"{self.codec.name} in {counted(size, 'byte')}")
        return " with ".join(steps)

    @property
    def key(self) -> str:
        """The same for derivations that give the same vectors. A method may share one fit among several k."""
        fit = self.method.cache_key(self.options) if self.method else None
        return f"{self.title}, {fit}, {self.rescale}"
