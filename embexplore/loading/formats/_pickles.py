"""Reads a pickle as plain data. Nothing that the file names is imported or called, not even NumPy."""

import io
import math
import pickle
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore._support.text import quote
from embexplore.loading.sources.source import Source

_ALLOWED = re.compile(
    r"gensim\.[\w.]+"
    r"|numpy\.(ndarray|(_?core\.memmap\.)?memmap|dtype|u?int\d+|float\d+|random\.[\w.]+)"
    r"|numpy\._?core\.(multiarray\.(_reconstruct|scalar)|numeric\._frombuffer)"
    r"|(builtins|__builtin__)\.(hash|int|long|float|set|frozenset|list|dict|object|bytes|bytearray)"
    r"|(collections|UserString|UserList)\.(defaultdict|OrderedDict|Counter)"  # as Python 3.4 misnamed it
    r"|copy_?reg\._reconstructor"
    r"|_codecs\.encode"
)
_MOST_ATTRIBUTES = 1000
_DEEPEST = 3


class StandIn:
    """Takes the place of every class and function, and only remembers what it was given."""

    kind = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any, **_keywords: Any) -> "StandIn":
        instance = super().__new__(cls)
        instance.arguments = arguments
        return instance

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, _key: Any, _value: Any) -> None:
        """The contents of a ``defaultdict`` are training state."""


class _Memo(list[Any]):
    """What the pickle may refer back to, in a tenth of a dictionary's memory. Entries come in order."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if index == 1 and not self:  # Python 2 counted from 1.
            self.append(None)
        if index == len(self):
            self.append(value)
        else:
            super().__setitem__(index, value)


def _set_items(unpickler: Any) -> None:
    """Fill a dictionary. In gensim's, go no further than attributes do: its map of rows is not needed."""
    items = unpickler.pop_mark()
    target = unpickler.stack[-1]
    if isinstance(target, dict) and not (unpickler.from_gensim and len(target) >= _MOST_ATTRIBUTES):
        target.update(zip(items[::2], items[1::2], strict=True))


def _plain_dict(*arguments: Any) -> dict[Any, Any]:
    """Takes the place of ``OrderedDict``, ``defaultdict`` and ``Counter``."""
    return dict(arguments[0]) if arguments and isinstance(arguments[0], dict | list) else {}


# The pure-Python unpickler: the C one allocates as much memory as a damaged index asks for.
class _Unpickler(pickle._Unpickler):
    dispatch = pickle._Unpickler.dispatch.copy()
    dispatch[pickle.BYTEARRAY8[0]] = dispatch[pickle.BINBYTES8[0]]  # Likewise for a damaged length.
    dispatch[pickle.SETITEMS[0]] = _set_items

    def __init__(self, source: Source) -> None:
        super().__init__(io.BufferedReader(source), encoding="bytes")
        self.memo = _Memo()
        self.from_gensim = False
        self._source = source

    def find_class(self, module: str, name: str) -> Any:
        if not _ALLOWED.fullmatch(f"{module}.{name}"):
            raise self._source.error(
                f"is a pickle that would run {quote(f'{module}.{name}')}, so it was refused. "
                "If you trust it, open it with the program that made it and save the vectors alone."
            )
        self.from_gensim |= module.startswith("gensim.")
        if module == "collections" and not self.from_gensim:
            return _plain_dict
        return type("StandIn", (StandIn,), {"kind": name})


def load(source: Source) -> Any:
    try:
        return _Unpickler(source).load()
    except (LookupError, AttributeError, TypeError) as error:
        raise ValueError("it is not a sound pickle") from error


def plain(value: Any, source: Source, depth: int = 0) -> Any:
    """What was pickled, with arrays, numbers and text for stand-ins and bytes, as deep as a table goes."""
    if isinstance(value, bytes):
        return source.reading.decode([value])[0]
    if isinstance(value, StandIn) and value.kind == "_reconstruct" and isinstance(value.state[-1], list):
        return plain(value.state[-1], source, depth)  # an array of objects
    if (array := as_array(value)) is not None:
        return array if array.ndim and array.dtype.kind in "fiu" else plain(array.tolist(), source, depth)
    if isinstance(value, dict) and depth < _DEEPEST:
        return {plain(key, source, _DEEPEST): plain(item, source, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth < _DEEPEST and value and not isinstance(value[0], float):
        return [plain(item, source, depth + 1) for item in value]
    return value


def attributes(value: Any) -> dict[str, Any]:
    """The attributes of a pickled object."""
    state = value.state if isinstance(value, StandIn) else None
    return {_text(key): item for key, item in state.items()} if isinstance(state, dict) else {}


def as_array(value: Any) -> NDArray[Any] | None:
    """The array of numbers or strings that a stand-in describes, built from its bytes alone."""
    kind = value.kind if isinstance(value, StandIn) else None
    if kind == "_reconstruct":
        shape, dtype, fortran, data = value.state[-4:]
    elif kind == "_frombuffer":
        data, dtype, shape, order = value.arguments[:4]
        fortran = order == "F"
    elif kind == "scalar":
        (dtype, data), shape, fortran = value.arguments, (), False
    else:
        return None
    code = _text(dtype.state[1]) + _text(dtype.arguments[0])
    if not re.fullmatch(r"[<>|=][fiubUS]\d+", code):
        raise ValueError(f"an array of the type {code}")
    if isinstance(data, StandIn):  # Old protocols spell bytes as a call on Latin-1 text.
        data = data.arguments[0].encode("latin-1") if data.arguments else b""
    flat = np.frombuffer(data, code, math.prod(shape))
    return flat.reshape(shape, order="F" if fortran else "C")


def as_value(value: Any) -> Any:
    """A NumPy scalar or array as its Python equal. Anything else is itself."""
    array = as_array(value)
    return value if array is None else array.tolist()


def as_words(keys: Any, source: Source) -> list[str]:
    """A pickled list or array of keys. Python 2 wrote bytes, and some keys are whole numbers."""
    if isinstance(keys, StandIn) and keys.kind == "_reconstruct" and isinstance(keys.state[-1], list):
        keys = keys.state[-1]
    words = []
    for key in as_value(keys):
        word = key if isinstance(key, str) else as_value(key)
        if not isinstance(word, str | bytes | int):
            raise source.error(f"has a key of the type {type(word).__name__}. Words must be strings.")
        words.append(source.reading.decode([word])[0] if isinstance(word, bytes) else str(word))
    return words


def _text(value: Any) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else value if isinstance(value, str) else ""
