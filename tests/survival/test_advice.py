import json
import shlex

import numpy as np
import pytest
from click.testing import CliRunner
from reference import brute_force, kept_by_word, space_of, wordlike_matrix, words

import embexplore as ee
from embexplore.cli import cli
from embexplore.codecs import CODECS
from embexplore.survival.sampling import Sampler

METRICS = ("cosine", "euclidean")
ALL_ROWS = wordlike_matrix(count=1000, dims=32)
MATRIX, NEW_VECTORS = ALL_ROWS[:800], ALL_ROWS[800:]
PLAIN = ["float32", "float16", "int8"]


@pytest.fixture(scope="module")
def space():
    return space_of(MATRIX)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("model.npz", words=words(len(MATRIX)), vectors=MATRIX)
    np.save("queries.npy", NEW_VECTORS)
    monkeypatch.setenv("EMBEXPLORE_MODEL", "model.npz")
    return lambda line: CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)


def whole_vocabulary_kept(after):
    return min(kept_by_word(MATRIX, after.vectors, metric, 10).mean() for metric in METRICS)


def test_keep_finds_about_the_fewest_dimensions_that_really_keep_it(space):
    advice = ee.shrink(space, keep=0.7, dtype="float32")
    dims, method, _, size = advice.choice.recipe
    assert (advice.space.dims, size) == (dims, 4 * dims)
    assert whole_vocabulary_kept(advice.space) >= 0.7 > whole_vocabulary_kept(space.reduce(dims - 2, method))
    assert min(kept.low for kept in advice.choice.kept.values()) >= 0.7


@pytest.mark.slow
def test_keep_chooses_the_smallest_of_all_with_its_tables_counted(space):
    advice = ee.shrink(space, keep=0.7, sample=100)
    assert {option.recipe.dtype for option in advice.options} == set(CODECS)
    assert advice.choice.total_bytes == min(one.total_bytes for one in advice.options if one.meets_target)
    codec = advice.space.rows.codec
    assert advice.choice.total_bytes == len(space) * codec.bytes_per_word + codec.table_bytes


@pytest.mark.slow
@pytest.mark.parametrize("dtype", CODECS)
def test_reported_shares_equal_a_brute_force_over_the_file_as_it_is_read_back(space, dtype, tmp_path):
    advice = ee.shrink(space, bytes=20, dtype=dtype, within=15, sample=100, seed=4)
    advice.space.save(tmp_path / "small.npz", dtype=advice.choice.recipe.dtype)
    stored = ee.load(tmp_path / "small.npz").vectors
    unused_by_the_search = Sampler(space, 4, 10).sample(200).queries.ids[100:]
    for metric in METRICS:
        expected = kept_by_word(MATRIX, stored, metric, 10, 15, unused_by_the_search).mean()
        assert advice.choice.kept[metric].mean == pytest.approx(expected)


def test_query_vectors_are_reduced_but_not_rounded_and_leave_no_row_out():
    space = space_of(MATRIX).prepared(center=True)
    advice = ee.shrink(space, bytes=12, dtype="int8", method="pca", query_vectors=NEW_VECTORS)
    asked = NEW_VECTORS[advice.judge.queries.ids] - MATRIX.mean(axis=0, dtype=np.float64)
    reduced = asked @ np.linalg.lstsq(space.vectors, space.reduce(8, "pca").vectors.astype(float))[0]
    for metric in METRICS:
        shares = [
            np.isin(
                brute_force(space.vectors, before, metric)[0][:10],
                brute_force(advice.space.vectors, after, metric)[0][:10],
            ).mean()
            for before, after in zip(asked, reduced, strict=True)
        ]
        assert (len(shares), advice.choice.kept[metric].mean) == (100, pytest.approx(np.mean(shares)))


def test_low_rank_vectors_shrink_to_their_rank():
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((400, 5)) @ rng.standard_normal((5, 40))
    assert ee.shrink(space_of(matrix), keep=0.99, dtype="float32").choice.recipe[:2] == (5, "svd")


@pytest.mark.parametrize("target", [{"keep": 0.99}, {"bytes": 16}])
def test_the_method_is_chosen_on_merit(target):
    # Far from the origin, svd spends an axis on the mean and pca does not.
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((400, 4)) @ np.linalg.qr(rng.standard_normal((12, 4))).Q.T
    space = space_of(matrix + 30 * rng.random(12))
    assert ee.shrink(space, **target, metric="euclidean", dtype="float32").choice.recipe[:2] == (4, "pca")


def test_it_says_so_when_nothing_can(space):
    advice = ee.shrink(space, keep=0.98, method="pca", dtype="float32")
    assert (advice.choice, advice.space) == (None, None)
    assert advice.summary.startswith("Nothing smaller")


def test_size_picks_the_best_that_fits(space):
    advice = ee.shrink(space, size=0.5, dtype=PLAIN)
    assert advice.choice.recipe == (32, None, "float16", 64)
    assert [option.recipe.dims for option in advice.options] == [32, 32, 16]


def test_a_given_width_or_rescaling_holds_for_every_option(space):
    assert {option.recipe.dims for option in ee.shrink(space, bytes=40, dims=9, dtype=PLAIN).options} == {9}
    advice = ee.shrink(space, size=0.5, rescale="unit", dtype="float16")
    np.testing.assert_allclose(np.linalg.norm(advice.space.vectors, axis=1), 1, atol=1e-3)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"keep": 90},
        {"keep": 0.9, "size": 0.5},
        {"size": 0.001},
        {"bytes": 0},
        {"bytes": 3, "dtype": "float32"},
        {"keep": 0.9, "metric": "dot"},
        {"keep": 0.9, "within": 5},
        {"keep": 0.9, "query_vectors": NEW_VECTORS[:, :5]},
        {"keep": 0.9, "query_vectors": NEW_VECTORS[:5]},
    ],
)
def test_bad_targets(space, arguments):
    with pytest.raises(ee.OptionError):
        ee.shrink(space, **arguments)


@pytest.mark.slow
def test_a_projection_competes_before_packed_where_the_tables_weigh_most():
    space = ee.load(limit=1000)
    best, *others = ee.shrink(space, size=0.07, sample=200, dtype=["int8", "packed"]).options
    assert (best.recipe.method is not None, best.recipe.dtype, best.share <= 0.07) == (True, "packed", True)
    assert all(best.kept["cosine"].mean > other.kept["cosine"].mean for other in others)


@pytest.mark.slow
def test_a_named_method_applies_to_every_option(space):
    assert {option.recipe.method for option in ee.shrink(space, bytes=40, method="truncate").options} == {
        "truncate"
    }


@pytest.mark.slow
def test_learned_competes_only_when_it_is_named():
    space = space_of(MATRIX[:300])
    unnamed = ee.shrink(space, bytes=8)
    assert "learned" not in {option.recipe.method for option in unnamed.options}
    assert "--method learned" in " ".join(str(unnamed).split())
    named = ee.shrink(space, bytes=8, method="learned")
    (learned,) = (option for option in named.options if option.recipe.method == "learned")
    assert learned.caveat.text in " ".join(str(named).split())
    assert "packed" in {option.recipe.dtype for option in named.options if option is not learned}


@pytest.mark.slow
def test_too_few_words_to_measure_are_still_written_at_a_given_size(run):
    assert run("reduce --limit 6 --dtype packed --bytes 9 -o few.npz").exit_code == 0
    assert np.load("few.npz")["codes.bits"].shape == (6, 9)


@pytest.mark.slow
def test_a_coarse_codec_gets_its_own_best_method():
    # A sign bit gives svd's weak axes as much say as its strong ones.
    space = space_of(MATRIX - MATRIX.mean(axis=0))
    advice = ee.shrink(space, bytes=3, dtype="binary", sample=400)
    stored = {name: space.reduce(24, name).rounded("binary") for name in ("svd", "pca", "random", "truncate")}
    best = max(map(whole_vocabulary_kept, stored.values()))
    assert whole_vocabulary_kept(advice.space) > best - 0.015 > whole_vocabulary_kept(stored["svd"])


def test_with_query_vectors_the_command_also_keeps_the_map(run):
    options = "reduce --bytes 40 --dtype float32 --query-vectors queries.npy"
    assert run(options).stdout.rstrip().endswith("--save-projection map.npz")
    assert "--save-projection" in run(f"{options} -o small.npz").stderr


def test_values_past_float16_leave_it_out():
    advice = ee.shrink(space_of(MATRIX * 1e6), size=0.5, dtype=PLAIN)
    assert {option.recipe.dtype for option in advice.options} == {"float32", "int8"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", ["--keep 0.6", "--bytes 12 --center", "--bytes 12 --dtype int8 --method random --seed 3"]
)
def test_the_printed_command_writes_the_choice(run, options):
    advice = json.loads(run(f"reduce {options} --sample 100 --format json").stdout)
    assert advice["command"] in run(f"reduce {options} --sample 100").stdout.splitlines()
    assert run(advice["command"].removeprefix("embexplore ")).exit_code == 0
    assert run(f"reduce {options} --sample 100 -o direct.safetensors").exit_code == 0
    np.testing.assert_array_equal(ee.load("small.safetensors").vectors, ee.load("direct.safetensors").vectors)


def test_it_chooses_the_best_that_the_output_can_hold(run):
    written = json.loads(run("reduce --size 50% -o half.bin --format json").stdout)
    assert (written["dtype"], written["dims"], len(written["rows"])) == ("float32", 16, 1)


def test_a_target_is_refused_where_aliases_would_become_rows(run, tmp_path):
    aliases = {"aliases": [f"alias{row}" for row in range(3000)], "alias_rows": np.arange(3000) % 800}
    np.savez("pruned.npz", words=words(len(MATRIX)), vectors=MATRIX, **aliases)
    (line,) = run("reduce -m pruned.npz --size 50% -o half.bin").stderr.splitlines()
    assert "3,000" in line
    assert ".safetensors" in line
    advice = json.loads(
        run("reduce -m pruned.npz --size 50% --dtype int8 -o a.safetensors --format json").stdout
    )
    stored = ee.load("a.safetensors")
    assert (len(stored), "alias2999" in stored) == (800, True)
    expected = kept_by_word(
        MATRIX, stored.vectors, "cosine", 10, queries=Sampler(stored, 0, 10).sample("all").queries.ids[400:]
    )
    assert advice["choice"]["cosine_kept"] == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    ("options", "mentions"),
    [
        ("--bytes 1 --dtype int8", ["--bytes is 1", "allow more"]),
        ("--keep 0.9 --bytes 8", ["--keep and --bytes"]),
        ("--dims 4 -o a.npz --within 40", ["--within has no effect"]),
        ("--dims 4 -o a.npz --metric cosine", ["--metric has no effect"]),
        ("--dims 4 -o a.npz --plot a.png", ["--plot has no effect"]),
        ("--keep 0.9 --force", ["--force has no effect"]),
        ("--dims 4 --save-projection a.npz --dtype int8", ["--dtype has no effect"]),
        ("--keep 0.9 --limit 100 --query-vectors narrow.npz", ["--query-vectors", "5 dimensions", "32"]),
    ],
)
def test_a_mistake_gets_one_line(run, options, mentions):
    np.savez("narrow.npz", words=words(200), vectors=NEW_VECTORS[:, :5])
    result = run(f"reduce {options}")
    (line,) = result.stderr.splitlines()
    assert (result.exit_code != 0, [text for text in mentions if text not in line]) == (True, [])


def test_the_figure_draws_what_was_measured(space):
    advice = ee.shrink(space, keep=0.7, dtype=["float32", "int8"], metric="cosine", sample=400)
    (axes,) = advice.plot().axes
    lines = {line.get_label(): line for line in axes.lines}
    assert set(lines) == {"svd + float32", "svd + int8", "target", "chosen"}
    assert set(lines["target"].get_ydata()) == {0.7}
    assert list(lines["chosen"].get_xdata()) == [advice.choice.recipe.bytes_per_word]
    for size, kept in lines["svd + float32"].get_xydata()[1:4]:
        after = space.reduce(int(size) // 4).vectors
        assert kept == pytest.approx(
            kept_by_word(MATRIX, after, "cosine", 10, queries=advice.judge.queries.ids).mean()
        )
