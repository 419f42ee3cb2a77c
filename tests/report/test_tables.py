from embexplore.display.blocks import Table
from embexplore.report.tables import fitted

GROUPED = Table(
    ["dims", "a1", "a2", "b1", "b2"],
    [["svd"], ["5", "10.0", "20.0", "30.0", "40.0"], ["pca"], ["5", "11.0", "21.0", "31.0", "41.0"]],
    "rrrrl",
    [[("", 1), ("A", 2), ("B", 2)]],
)


def test_the_first_layout_that_fits_is_taken_whole():
    small = Table(["dims"], [["5"]], "r")
    assert fitted([[GROUPED], [small]], 30) == [GROUPED]
    assert fitted([[GROUPED], [small]], 29) == [small]


def test_columns_under_one_heading_stay_together():
    first, second = fitted([[GROUPED]], 26)
    assert first.headers == ["dims", "a1", "a2"]
    assert second == Table(
        ["dims", "b1", "b2"],
        [["svd"], ["5", "30.0", "40.0"], ["pca"], ["5", "31.0", "41.0"]],
        "rrl",
        [[("", 1), ("B", 2)]],
    )


def test_each_part_repeats_the_columns_that_tell_its_rows_apart():
    table = Table(["dims", "by", "kept", "lead"], [["5", "cos", "1", "2"], ["5", "Euc", "3", "4"]], "rlrr")
    assert [part.rows for part in fitted([[table]], 17)] == [
        [["5", "cos", "1"], ["5", "Euc", "3"]],
        [["5", "cos", "2"], ["5", "Euc", "4"]],
    ]
