"""The state of the files behind a model, to tell later whether any has changed."""

import time
from typing import TypeAlias

from embexplore.loading.sources.request import stamp

Stamps: TypeAlias = dict[str, list[int] | None]  # by absolute path; None for a file that was not there

_FINE_TICK_SECONDS = 0.02
_COARSE_TICK_SECONDS = 2.0  # where times are whole seconds, as on FAT


def settled_stamp(path: str) -> list[int] | None:
    """Waits out a change just made: a second one within a tick of the clock would leave the same stamp."""
    current = stamp(path)
    if current is None:
        return None
    changed_ns = max(current[-2:])
    tick = _COARSE_TICK_SECONDS if changed_ns % 10**9 == 0 else _FINE_TICK_SECONDS
    age = time.time() - changed_ns / 1e9
    if not 0 <= age < tick:
        return current
    time.sleep(tick - age)
    return stamp(path)


def changed_paths(stamps: Stamps) -> list[str]:
    return [path for path, earlier in stamps.items() if stamp(path) != earlier]
