"""Models that can be had by name: gensim-data's vector sets, and installed spaCy models."""

import os
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from embexplore._support.paths import cache_folder
from embexplore._support.text import byte_size, listing, visible
from embexplore.errors import FileError
from embexplore.feedback import notice

RELEASES = "https://github.com/RaRe-Technologies/gensim-data/releases/download"


class Release(NamedTuple):
    words: int
    dims: int
    size: int
    md5: str
    description: str


_WIKI = "GloVe, English Wikipedia and Gigaword, lower case"
_TWEETS = "GloVe, tweets, lower case"

# Counts, sizes and checksums are those in gensim-data's list.json.
# fmt: off
CATALOG = {
    "glove-wiki-gigaword-50": Release(400_000, 50, 69_182_535, "c289bc5d7f2f02c6dc9f2f9b67641813", _WIKI),
    "glove-wiki-gigaword-100": Release(400_000, 100, 134_300_434, "40ec481866001177b8cd4cb0df92924f", _WIKI),
    "glove-wiki-gigaword-200": Release(400_000, 200, 264_336_934, "59652db361b7a87ee73834a6c391dfc1", _WIKI),
    "glove-wiki-gigaword-300": Release(400_000, 300, 394_362_229, "29e9329ac2241937d55b852e8284e89b", _WIKI),
    "glove-twitter-25": Release(1_193_514, 25, 109_885_004, "50db0211d7e7a2dcd362c6b774762793", _TWEETS),
    "glove-twitter-50": Release(1_193_514, 50, 209_216_938, "c168f18641f8c8a00fe30984c4799b2b", _TWEETS),
    "glove-twitter-100": Release(1_193_514, 100, 405_932_991, "b04f7bed38756d64cf55b58ce7e97b15", _TWEETS),
    "glove-twitter-200": Release(1_193_514, 200, 795_373_100, "e52e8392d1860b95d5308a525817d8f9", _TWEETS),
    "word2vec-google-news-300": Release(
        3_000_000, 300, 1_743_563_840, "a5e5354d40acb95f9ec66d5977d140ef",
        "word2vec, English news, with phrases",
    ),
    "word2vec-ruscorpora-300": Release(
        184_973, 300, 208_427_381, "9bdebdc8ae6d17d20839dd9b5af10bc4",
        "word2vec, Russian National Corpus, tagged words",
    ),
    "fasttext-wiki-news-subwords-300": Release(
        999_999, 300, 1_005_007_116, "de2bb3a20c46ce65c9c131e1ad9a77af",
        "fastText, English Wikipedia, web and news",
    ),
    "conceptnet-numberbatch-17-06-300": Release(
        1_917_247, 300, 1_225_497_562, "fd642d457adcd0ea94da0cd21b150847",
        "ConceptNet, many languages, as in /c/en/cat",
    ),
}
# fmt: on


@dataclass(frozen=True)
class NamedModel:
    name: str
    words: int
    dims: int
    download_bytes: int
    description: str
    downloaded: bool  # by embexplore or by gensim


def named_models() -> list[NamedModel]:
    """The vector sets that ``load_model`` fetches by name. Listing them needs no network."""
    return [
        NamedModel(name, words, dims, size, description, _local_copy(name) is not None)
        for name, (words, dims, size, _, description) in CATALOG.items()
    ]


def download_path(name: str) -> Path:
    return cache_folder() / "downloads" / f"{name}.gz"


def partial_path(name: str) -> Path:
    """Where a cut download waits to be resumed."""
    return download_path(name).with_suffix(".gz.partial")


def locate_by_name(name: str) -> Path:
    """The file or folder of a model that is named by something other than a path, fetched if need be."""
    if name in CATALOG:
        return _local_copy(name) or _download(name)
    if folder := _spacy_package(name):
        return folder
    raise FileError(f"There is no file or model called '{visible(name)}'. {_advice(name)}")


def _download(name: str) -> Path:
    from embexplore.loading.sources.download import RemoteFile, download, one_at_a_time, url_pieces

    release, target = CATALOG[name], download_path(name)
    pieces = partial(url_pieces, f"{RELEASES}/{name}/{name}.gz")
    with one_at_a_time(Path(f"{partial_path(name)}.lock"), name, setting="EMBEXPLORE_CACHE"):
        if not target.exists():  # Another process may just have fetched it.
            notice(f"Downloading {name} ({byte_size(release.size)}) to {visible(str(target.parent))}, once.")
            download(RemoteFile(name, release.size, "md5", release.md5, pieces), partial_path(name), target)
    return target


def _local_copy(name: str) -> Path | None:
    gensim_data = os.path.expanduser(os.environ.get("GENSIM_DATA_DIR") or "~/gensim-data")  # noqa: PTH111
    return next(filter(os.path.isfile, [Path(gensim_data, name, f"{name}.gz"), download_path(name)]), None)


def _spacy_package(name: str) -> Path | None:
    """The folder of an installed spaCy model, found without importing it."""
    try:
        package = find_spec(name) if name.isidentifier() else None
    except ValueError:
        return None
    folders = map(Path, (package and package.submodule_search_locations) or ())
    return next((folder for folder in folders if (folder / "meta.json").is_file()), None)


def _advice(name: str) -> str:
    import difflib
    import re

    if page := re.fullmatch(r"https://huggingface\.co/([^?#]+).*", name):
        path_on_hub = re.sub(r"/(?:blob|resolve|tree)/([^/]+)", r"@\1", page[1], count=1)
        return f"Write hf:{visible(re.sub(r'@main(?=/|$)', '', path_on_hub))}."
    if re.match(r"https?://", name):
        return "Download the file first, and give its path."
    if re.fullmatch(r"[a-z]{2,3}_[a-z]+_[a-z]+_(sm|md|lg|trf)", name):
        return f"If it is a spaCy model, install it in this environment: python -m spacy download {name}"
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    try:
        neighbours = [file.name for file in path.parent.iterdir()]
    except OSError:
        neighbours = []
    close = [str(path.with_name(file)) for file in difflib.get_close_matches(path.name, neighbours, 2, 0.8)]
    starting = [known for known in CATALOG if len(name) > 3 and known.startswith(name.lower())]
    close = close or starting[:4] or difflib.get_close_matches(name.lower(), CATALOG, 3, 0.7)
    if close:
        return f"Did you mean {listing([visible(match) for match in close], 'or')}?"
    if not neighbours and re.fullmatch(r"[\w-]+/[\w-]+(\.\d[\w.-]*)?", name):
        return f"Check the path. For a Hugging Face model, write hf:{name}."
    return "Check the path, or run 'embexplore models' for the names."
