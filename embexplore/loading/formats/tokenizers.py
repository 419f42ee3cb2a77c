"""The words of a model's tokenizer, from the files beside its weights."""

import json
from typing import Any

from embexplore.loading.sources.source import Source
from embexplore.loading.tables.lines import read_lines
from embexplore.loading.tables.wordlists import read_labels

USUAL_PADDING = 1024  # rows of a transformer's table that lie past its vocabulary


def tokens_beside(weights: Source, count: int, *, padded: bool) -> list[Any]:
    """The token of each id, or None where an id has none, for a table of `count` rows.

    A `padded` table may have more rows than tokens. The caller checks their number and their type.
    """
    if file := weights.sibling("tokenizer.json"):
        with file.blamed():
            content = json.loads(file.read())
            # A token that was added later may have no row.
            added = {token["id"]: token["content"] for token in content.get("added_tokens") or ()}
            return _by_id(content["model"]["vocab"], {id_: added[id_] for id_ in added if id_ < count})
    if file := weights.sibling("vocab.json"):
        with file.blamed():
            return _by_id(json.loads(file.read()), {})
    if file := weights.sibling("vocab.txt"):
        return read_lines(file) if padded else read_labels(file, count, typed=False)
    # sentence-transformers' WordEmbeddings module has one of these two.
    for name in ("whitespacetokenizer_config.json", "phrasetokenizer_config.json"):
        if file := weights.sibling(name):
            with file.blamed():
                return _by_id(json.loads(file.read())["vocab"], {})
    raise weights.error(
        "has no tokenizer.json, vocab.json or vocab.txt beside it. Add one, or name the words with --labels."
    )


def _by_id(vocabulary: Any, added: dict[int, str]) -> list[str | None]:
    """Most tokenizers map tokens to ids. Others list their tokens, and Unigram ones each with its score."""
    if isinstance(vocabulary, dict):
        tokens = {id_: token for token, id_ in vocabulary.items()}
    else:
        tokens = dict(enumerate(entry if isinstance(entry, str) else entry[0] for entry in vocabulary))
    tokens |= added
    if not 0 <= min(tokens) <= max(tokens) < 2 * len(tokens) + USUAL_PADDING:
        raise ValueError("its ids are not row numbers")
    return [tokens.get(id_) for id_ in range(max(tokens) + 1)]
