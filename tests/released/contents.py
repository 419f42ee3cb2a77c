"""What the files in `files/` hold. They are never written again, so none of this may change."""

import numpy as np

DIMS = 6

# Each list adds words that fewer formats can hold.
UNSPACED = [
    "blick",
    "Blick",
    "word",
    "ação",
    "猫",
    "🐭",
    "1984",
    "NaN",
    "=1+1",
    "-ing",
    "'=x",
    "a,b;c|d",
    'say"so',
    "#tag",
    "no\u00a0break",
    r"caf\xe9",
]
ON_ONE_LINE = [*UNSPACED, "green wug", "Apollo 13"]
UTF8 = [*ON_ONE_LINE, "", " padded ", '"quoted"', "a\tb", "two\nlines", "cr\r\nlf"]
ANY_TEXT = [*UTF8, "half\ud83d"]

ALIASES = {"blicks": 0, "ações": 3}  # Further keys, and the rows that they share.

# A file's name: the words that it holds, and its dtype.
VECTOR_FILES = {
    "float32.npz": (ANY_TEXT, "float32"),
    "float16.npz": (ANY_TEXT, "float16"),
    "int8.npz": (ANY_TEXT, "int8"),
    "float32.safetensors": (UTF8, "float32"),
    "float16.safetensors": (UTF8, "float16"),
    "int8.safetensors": (UTF8, "int8"),
    "float32.kv": (ANY_TEXT, "float32"),
    "float16.kv": (ANY_TEXT, "float16"),
    "matrix-apart.kv": (ANY_TEXT, "float32"),
    "vectors.csv": (UTF8, "float32"),
    "vectors.csv.gz": (UTF8, "float32"),
    "vectors.txt": (UNSPACED, "float32"),
    "vectors.txt.gz": (UNSPACED, "float32"),
    "vectors.vec": (UNSPACED, "float32"),
    "vectors.vec.gz": (UNSPACED, "float32"),
    "vectors.bin": (UNSPACED, "float32"),
    "vectors.bin.gz": (UNSPACED, "float32"),
    "tensors.tsv": (ON_ONE_LINE, "float32"),
    "named.tsv": (ON_ONE_LINE, "float32"),
    "other_tensor.tsv": (ON_ONE_LINE, "float32"),
}

# A projection's name: the options that made it from the vectors of UNSPACED.
PROJECTIONS = {
    "svd-map.npz": "--dims 3",
    "pca-map.npz": "--dims 3 --method pca --center --normalize --rescale original",
}


def matrix(count):
    """One division makes each value, so every machine gets the same bits."""
    row, column = np.indices((count, DIMS))
    values = ((7 * row**2 + 11 * row * column + 5 * column**3) % 61 - 25) / 7
    values[5] = 0
    values[6, :2] = 1e-7, -300.25
    return values.astype(np.float32)
