"""The ways of storing numbers, and their registry.

To add one, subclass `Codec` in a new module, and name it in `CODECS`. Heavy imports go inside its functions.
"""

from embexplore._support.checks import one_of
from embexplore.codecs.binary import BinaryCodec
from embexplore.codecs.codec import Codec
from embexplore.codecs.floats import Float16Codec, Float32Codec
from embexplore.codecs.int8 import Int8Codec
from embexplore.codecs.packed import PackedCodec

CODECS: dict[str, type[Codec]] = {
    codec.name: codec for codec in (Float32Codec, Float16Codec, Int8Codec, BinaryCodec, PackedCodec)
}
DEFAULT_CODEC = Float32Codec


def codec_named(dtype: str) -> type[Codec]:
    return CODECS[one_of("dtype", dtype, CODECS)]
