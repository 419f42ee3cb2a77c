import csv
import io
import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from reference import brute_force, wordlike_matrix, words

import embexplore as ee
from embexplore.cli import COMMANDS, cli

MATRIX = wordlike_matrix(count=200, dims=8)
AWKWARD = ["=1+1", "\x1b[2Jwiped", "<b>", "日本", "a,b", "-ing", "cr\rlf"]


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("model.npz", words=words(200), vectors=MATRIX)
    np.savez("other.npz", words=words(200)[50:], vectors=MATRIX[50:, :3])
    np.savez("awkward.npz", words=["w0", *AWKWARD], vectors=MATRIX[: 1 + len(AWKWARD)])
    monkeypatch.setenv("EMBEXPLORE_MODEL", "model.npz")


def run(command, **settings):
    return CliRunner().invoke(
        cli, shlex.split(command), prog_name="embexplore", catch_exceptions=False, **settings
    )


def output(command, **settings):
    result = run(command, **settings)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def as_json(command, **settings):
    return [json.loads(line) for line in output(f"{command} --format json", **settings).splitlines()]


def nearest(point, metric, excluded=(), k=10):
    return [f"w{row}" for row in brute_force(MATRIX, point, metric, excluded)[0][:k]]


def listed(record):
    return [entry["word"] for entry in record["neighbors"]]


def test_near_prints_one_object_for_each_query_and_metric():
    records = as_json("near w1 --query-file - --metric cosine --metric dot", input="w2\r\n\r\nw3 \n")
    assert [(one["query"], one["metric"]) for one in records] == [
        (f"w{i}", m) for i in (1, 2, 3) for m in ("cosine", "dot")
    ]
    assert listed(records[3]) == nearest(MATRIX[2], "dot", [2])


def test_near_takes_rows_vectors_and_unquoted_expressions():
    assert as_json("near --row 4") == as_json("near w4")
    assert as_json("near w1 - w2 + w3") == as_json("near 'w1 - w2 + w3'")
    for typed in ("-1,0,0,0,0,0,0,2.5", "[-1, 0, 0, 0, 0, 0, 0, 2.5]", "[-1.  0.  0. 0. 0. 0. 0. 2.5]"):
        (record,) = as_json(f"near --vector '{typed}' --metric euclidean")
        assert listed(record) == nearest([-1, 0, 0, 0, 0, 0, 0, 2.5], "euclidean")


def test_near_all_and_among(tmp_path):
    (tmp_path / "few.txt").write_text("w1\nw2\nmissing\n")
    result = run("near --all --among few.txt --format json")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert (len(records), listed(records[1]), set(listed(records[7]))) == (200, ["w2"], {"w1", "w2"})
    assert "'missing'" in result.stderr


def test_the_commands_give_what_python_gives():
    space = ee.load("model.npz", limit=150, center=True)
    small = space.reduce(3, "random", seed=7, rescale="unit")
    options = "--limit 150 --center --dims 3 --method random --seed 7 --rescale unit"
    for command, result in {
        "compare w1 -k 4": ee.compare(space, small, "w1", 4),
        "near w1": small.near("w1"),
        "pair w1 w2": ee.pair(space, "w1", "w2", reduced=small),
        "odd w1 w2 w3": ee.odd(space, ["w1", "w2", "w3"], reduced=small),
        "info": small.info(),
        "examples --by typical": ee.examples(space, small, by="typical", seed=7),
        "study --sample 50": ee.study(space, dims=3, method="random", seed=7, rescale="unit", sample=50),
    }.items():
        assert as_json(f"{command} {options}") == [result.to_dict()]
        assert output(f"{command} {options}") == f"{result}\n"
        rows = list(csv.DictReader(io.StringIO(output(f"{command} {options} --format csv"))))
        assert [list(row) for row in rows] == [list(row) for row in result.rows()]


def test_the_promised_json_keys():
    (compared,) = as_json("compare w1")
    assert {"word", "score"} <= set(compared["reduced"]["euclidean"][0])
    assert (set(compared["kept"]), set(compared["agreement"])) == (
        {"cosine", "euclidean"},
        {"original", "reduced"},
    )
    (studied,) = as_json("study --method svd --dims 2,4")
    assert [(row["method"], row["dims"]) for row in studied["rows"]] == [("svd", 2), ("svd", 4)]
    for measure in ("neighbors_kept", "pair_correlation"):
        assert {"cosine", "euclidean", "difference", "low", "high", "winner"} <= set(
            studied["rows"][0][measure]
        )
    assert {"words": 200, "dims": 8}.items() <= as_json("info")[0].items()


@pytest.mark.parametrize("command", ["compare w60", "pair w60 w61", "study", "examples", "odd w60 w61 w62"])
def test_against_says_how_many_words_are_shared(command):
    result = run(f"{command} --against other.npz")
    assert result.exit_code == 0
    assert "share 150 words" in result.stderr
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_study_writes_its_side_files(tmp_path):
    output(
        "study --method pca --dims 4 --sample 20 --per-word words.csv --html report.html --plot curves.svg"
    )
    assert len((tmp_path / "words.csv").read_text().splitlines()) == 21
    assert "embexplore study --method pca --dims 4 --sample 20 -m model.npz" in (
        tmp_path / "report.html"
    ).read_text("utf-8")
    assert "<svg" in (tmp_path / "curves.svg").read_text("utf-8")


def test_reduce_writes_and_replaces_only_with_force(tmp_path):
    assert "200 words, 3 dimensions" in output("reduce --dims 3 -o small.bin --save-projection map.npz")
    written = ee.load("small.bin")
    np.testing.assert_array_equal(written.vectors, ee.load("model.npz").reduce(3).vectors)
    assert "--force" in run("reduce -o small.bin").stderr
    assert ee.load("small.bin").dims == 3
    output("reduce -o small.bin --force")
    assert ee.load("small.bin").dims == 8


def test_reduce_to_a_target(tmp_path):
    before = set(tmp_path.iterdir())
    (advice,) = as_json("reduce --keep 60%")
    assert run("reduce --keep 1 -o none.bin").exit_code == 1
    assert set(tmp_path.iterdir()) == before
    output("reduce --keep 0.6 -o kept.txt")
    assert ee.load("kept.txt").dims == advice["choice"]["dims"]
    assert as_json("reduce --size 50% -o half.bin")[0]["dims"] == 4
    output("reduce --size 50% -o half.npz")
    assert np.load("half.npz")["vectors"].dtype == np.float16


def test_cache_lists_and_clears(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(tmp_path / "cache"))
    output("info")
    assert [entry["words"] for entry in as_json("cache")[0]["entries"]] == [200]
    assert "Removed 1 model" in output("cache clear")
    assert as_json("cache")[0]["entries"] == []


def test_models_are_listed_offline():
    assert "glove-wiki-gigaword-100" in output("models")
    assert len(as_json("models")[0]["models"]) == 12


@pytest.mark.parametrize(
    ("command", "mentions"),
    [
        ("compare w1x", ["'w1x'", "did you mean"]),
        ("compare w1 --dims 9", ["--dims is 9", "1 to 8"]),
        ("compare w1 --dims ten", ["--dims", "'ten'", "--help"]),
        ("near w1 -k 0", ["-k is 0", "1 or more"]),
        ("near --vector 1,2", ["2 numbers", "give 8"]),
        ("near --vector 1,x", ["'x'", "0.1,0.2"]),
        ("near --row 200", ["--row is 200", "0 to 199"]),
        ("near w1 -m nowhere.txt", ["nowhere.txt", "Check the path"]),
        ("near --query-file nowhere.txt", ["nowhere.txt"]),
        ("near w1 --method pca", ["--method pca", "--dims"]),
        ("near", ["--all"]),
        ("compare w1 --row 1", ["one query"]),
        ("compare w60 --against other.npz --dims 2", ["--dims", "--against"]),
        ("compare w1 --plot figure.doc", ["figure.doc", ".png"]),
        ("study --dims 2,x", ["'2,x'", "2,10,50"]),
        ("study --sample many", ["'many'", "all"]),
        ("study --limit 20", ["20 words", "at least 41"]),
        ("study --html no/folder.html", ["no folder"]),
        ("reduce --keep 90", ["'90'", "50%"]),
        ("reduce", ["-o FILE"]),
        ("comprae w1", ["comprae", "compare, near"]),
        ("near w1 --top 3", ["--top", "use -k"]),
        ("compare w1 --plot", ["compare --help"]),
        ("study --per-word ./model.npz", ["model.npz", "being read"]),
        ("examples --dims 2 --method svd --method pca", ["--method is given 2 times"]),
        ("near w1 -m model.npz --model other.npz", ["--model is given 2 times"]),
        ("plot flow w1 -k 3 -k 4 -o flow.png", ["-k is given 2 times"]),
        ("compare w1 --against-encoding latin-1", ["--against-encoding has no effect", "--against"]),
        ("pair w1 w2 --against-labels words.txt", ["--against-labels has no effect"]),
        ("study --against-word-column 2", ["--against-word-column has no effect"]),
        ("study --against other.npz --dtype int8", ["--dtype and --against"]),
        ("study --query-file words.txt --sample 50", ["--sample has no effect"]),
        ("study --bytes 4", ["--bytes has no effect"]),
        ("compare w1 --bytes 4", ["--bytes has no effect", "--dtype"]),
        ("compare w1 --dtype int8 --bytes 4", ["--bytes is 4", "12"]),
        ("compare w1 --metric cosine", ["--metric has no effect"]),
        ("near w1 --list-column 2", ["--list-column has no effect"]),
        ("evaluate --rating-column 3", ["--rating-column has no effect", "--pairs"]),
        ("info model.npz -m other.npz", ["--model has no effect"]),
        ("cache --downloads", ["--downloads has no effect", "clear"]),
        ("plot rnx --within 20 -o rnx.png", ["--within has no effect"]),
    ],
)
def test_a_mistake_gets_one_line(command, mentions):
    result = run(command)
    assert (result.exit_code != 0, result.stdout, len(result.stderr.splitlines())) == (True, "", 1)
    assert [text for text in mentions if text not in result.stderr] == []


def test_words_stay_text():
    for command in ("near w0", "compare w0", "info"):
        text = output(f"{command} -m awkward.npz", color=True)
        assert r"\x1b[2Jwiped" in text
        assert "\x1b" not in text
    table = run("near w0 -m awkward.npz --format csv").stdout_bytes.decode()
    cells = {row["word"] for row in csv.DictReader(io.StringIO(table, newline=""))}
    assert cells == {*AWKWARD, "'=1+1", "'-ing"} - {"=1+1", "-ing"}
    assert set(listed(as_json("near w0 -m awkward.npz")[0])) == set(AWKWARD)
    assert "&lt;b&gt;" in ee.load("awkward.npz").near("w0")._repr_html_()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert "  embexplore " in output(f"{command} --help")


def test_shell_completion():
    environment = {
        "_EMBEXPLORE_COMPLETE": "bash_complete",
        "COMP_WORDS": "embexplore compare --method p",
        "COMP_CWORD": "3",
    }
    assert run("", env=environment).stdout.split() == ["plain,pca", "plain,ppa"]


def test_a_cached_lookup_imports_nothing_heavy():
    output("compare w1")
    script = (
        "import sys; from embexplore.cli import cli\n"
        "for c in ('near', 'compare'): cli([c, 'w1'], standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    loaded = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        .stdout.decode(errors="replace")
        .split()
    )
    assert "numpy" in loaded
    assert {
        "scipy",
        "sklearn",
        "gensim",
        "matplotlib",
        "polars",
        "pyarrow",
        "flask",
        "threadpoolctl",
        "numba",
        "numpy.random",
        "embexplore.reduction.learned.fit",
    }.isdisjoint(loaded)


def test_a_pipe_gets_utf8_and_may_close_early():
    command = [sys.executable, "-m", "embexplore", "near"]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert (
        "日本"
        in subprocess.run(
            [*command, "w0", "-m", "awkward.npz"], capture_output=True, env=narrow, check=True
        ).stdout.decode()
    )
    with subprocess.Popen(
        [*command, "--all", "-k", "150"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in its own way")
@pytest.mark.parametrize("output_format", ["table", "json", "csv"])
def test_a_pipe_that_is_closed_before_a_short_answer_ends_quietly(output_format):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "embexplore", "near", "w1", "--format", output_format]
    with os.fdopen(writing, "wb") as pipe:
        assert subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE).stderr == b""


def test_a_seed_that_nothing_uses_is_noticed():
    assert "--seed has no effect" in run("compare w1 --seed 3").stderr
    assert run("compare w1 --seed 3 --method random").stderr == ""


def test_a_query_file_is_answered_as_far_as_it_can_be():
    result = run("near --query-file - --format json", input="w1\nnope\nw2\n")
    assert [json.loads(line)["query"] for line in result.stdout.splitlines()] == ["w1", "w2"]
    assert (result.exit_code, "'nope'" in result.stderr) == (1, True)


def test_each_model_has_its_own_encoding(tmp_path):
    for encoding in ("utf-8", "latin-1"):
        (tmp_path / encoding).write_text("maçã 1 2\npão 2 1\n", encoding)
    (record,) = as_json("pair maçã pão -m utf-8 --against latin-1 --against-encoding latin-1")
    assert record["original"] == record["reduced"]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["near w1", "compare w1", "study", "examples", "reduce --bytes 4"])
def test_beside_csv_the_caveat_of_learned_is_a_notice(command):
    assert (
        "fitted to each word's 10 nearest" in run(f"{command} --method learned --dims 3 --format csv").stderr
    )


@pytest.mark.parametrize(
    "command",
    [
        "near --vector 1,2",
        "compare --vector 1,2",
        "near --query-vectors model.npz",
        "reduce --save-projection map.npz",
    ],
)
def test_what_needs_a_map_refuses_learned_in_one_line(command):
    (line,) = run(f"{command} --method learned --dims 3").stderr.splitlines()
    assert "learned has no map" in line
    assert "svd" in line
