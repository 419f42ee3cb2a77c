"""Where a space keeps what it has worked out about its rows: lengths, fits, reduced lengths."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray


class Store:
    """Keeps nothing. A cache entry overrides `array` to keep results between runs."""

    def array(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """The array kept under `name` (letters, digits, dots and dashes), computed if it is not there."""
        return compute()

    def has(self, name: str) -> bool:
        return False

    def within(self, prefix: str) -> "Store":
        """The part of this store that belongs to one derived space."""
        return _Prefixed(self, prefix)


class _Prefixed(Store):
    def __init__(self, parent: Store, prefix: str) -> None:
        self._parent = parent
        self._prefix = prefix

    def array(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        return self._parent.array(f"{self._prefix}.{name}", compute)

    def has(self, name: str) -> bool:
        return self._parent.has(f"{self._prefix}.{name}")
