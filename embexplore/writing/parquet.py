"""Parquet: a column of words, a column of vectors, and a column of aliases where keys share rows."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Ids
from embexplore.writing.entries import Entries, Format, is_floats
from embexplore.writing.lines import NOT_UTF8

_BLOCKS_IN_A_GROUP = 8  # Parquet describes each group of rows in its footer, so many small ones are slow.


def _write(entries: Entries, file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    take = entries.space.vocabulary.take
    by_row = np.argsort(entries.alias_rows, kind="stable")
    alias_ids, alias_rows = entries.alias_ids[by_row], entries.alias_rows[by_row]

    def table(block: NDArray[Any], ids: Ids) -> Any:
        columns = {
            "word": pa.array(take(ids), pa.string()),
            "vector": pa.FixedSizeListArray.from_arrays(block.ravel(), block.shape[1]),
        }
        if len(alias_ids):
            edges = np.searchsorted(alias_rows, np.append(ids, ids[-1] + 1))
            keys = pa.array(take(alias_ids[edges[0] : edges[-1]]), pa.string())
            columns["aliases"] = pa.ListArray.from_arrays(edges - edges[0], keys)
        return pa.table(columns)

    tables = entries.matrix_blocks(table)
    group = [next(tables)]
    with pyarrow.parquet.ParquetWriter(file, group[0].schema, use_dictionary=False) as writer:
        for part in tables:
            if len(group) == _BLOCKS_IN_A_GROUP:
                writer.write_table(pa.concat_tables(group))
                group.clear()
            group.append(part)
        writer.write_table(pa.concat_tables(group))


PARQUET = Format("Parquet", _write, holds=is_floats, unfit=NOT_UTF8, shares_aliases=True)
