from embexplore.loading.sources.request import Request
from embexplore.loading.sources.source import Reading


def test_a_file_closed_early_is_an_input_unless_it_was_only_searched(put):
    other, first, second = (put("", name) for name in ("other", "shard-1", "shard-2"))
    with Reading(Request(str(first.parent), "folder")) as reading:
        for path in (other, first, second):
            reading.open(path).release()
        reading.found_vectors(reading.open(first))
        reading.open(second).release()
    assert reading.inputs() == ((first, second), first, True)
