"""Rounding, and a method and a codec that the explorer knows only from the registries."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

from embexplore import explorer
from embexplore.codecs import CODECS
from embexplore.codecs.codec import Codec
from embexplore.explorer import session
from embexplore.reduction import METHODS
from embexplore.reduction.method import LinearMethod
from embexplore.reduction.projection import Projection


class LastColumns(LinearMethod):
    name = "last"

    def projection(self, rows, options):
        return Projection(options.dims, np.eye(rows.dims)[:, -options.dims :])


class Leading(Codec):
    """Keeps as many of the first coordinates as fit, in four bytes each."""

    name = "leading"

    @classmethod
    def sizes(cls, dims):
        return range(4, 4 * dims + 1, 4)

    @classmethod
    def default_size(cls, dims):
        return 4 * max(1, dims // 2)

    @classmethod
    def fit(cls, rows, bytes_per_word):
        return cls(rows.dims, {"kept": np.array(bytes_per_word // 4)})

    def encode(self, block):
        return {"vectors": block[:, : int(self.tables["kept"])]}

    def decode(self, codes):
        return np.pad(codes["vectors"], [(0, 0), (0, self.dims - codes["vectors"].shape[1])])


@pytest.fixture
def toys(monkeypatch):
    monkeypatch.setitem(METHODS, LastColumns.name, LastColumns())
    monkeypatch.setitem(CODECS, Leading.name, Leading)


def test_the_registries_are_read_for_each_request(api, request, model, true_neighbors):
    assert api.client.get("/api/compare?method=last").status_code == 400
    request.getfixturevalue("toys")
    about = api.client.get("/api/model").json
    assert about["methods"][-1] == {
        "name": "last",
        "uses_seed": False,
        "fits_neighbors": False,
    }
    assert about["codecs"][-1] == {"name": "leading", "has_several_sizes": True}
    lists = api.lists(method="last", dims=6, dtype="leading", bytes=16)
    assert lists == true_neighbors("mouse", model.matrix[:, 10:14])


def test_the_explorer_names_no_method_or_codec():
    names = "|".join([*METHODS, *CODECS])
    quoted = re.compile(rf"""["'`]({names})["'`+]""")
    files = [
        path for path in Path(explorer.__file__).parent.rglob("*") if path.suffix in (".py", ".js", ".html")
    ]
    assert len(files) > 20
    assert [path.name for path in files if quoted.search(path.read_text("utf-8"))] == []


def test_rounding_alone_gives_the_lists_of_a_brute_force(api, model, true_neighbors):
    scales = np.abs(model.matrix).max(axis=1, keepdims=True) / 127
    rounded = np.rint(model.matrix / scales) * scales
    assert true_neighbors("king", rounded, 100) != true_neighbors("king", model.matrix, 100)
    settings = {"query": "king", "k": 100, "method": "none", "dims": 3, "rescale": "unit", "dtype": "int8"}
    assert api.lists(**settings) == true_neighbors("king", rounded, 100)
    assert api.compare(**settings)["sizes"] == {"original": 64, "reduced": 20, "allowed": [20]}


@pytest.mark.slow
@pytest.mark.parametrize("dtype", CODECS)
@pytest.mark.parametrize("method", ["none", "pca"])
def test_the_command_gives_the_same_result_for_every_codec(api, method, dtype):
    command = api.checked_command(method=method, dtype=dtype, dims=12, rescale="original")
    assert ("--dims" in command) == (method != "none")


@pytest.mark.usefixtures("toys")
@pytest.mark.parametrize(
    ("arguments", "parameters", "ending"),
    [
        (["--dtype", "leading"], {}, "--dtype leading --bytes 32 -k 10"),
        (["--dtype", "leading", "--bytes", "12"], {}, "--dtype leading --bytes 12 -k 10"),
        (["--dtype", "leading", "--bytes", "12"], {"dtype": "int8"}, "--dtype int8 -k 10"),
        (["--dtype", "int8", "--dims", "4"], {}, "--dims 4 --method svd --dtype int8 -k 10"),
        (["--dtype", "int8", "--method", "last"], {}, "--dims 8 --method last --dtype int8 -k 10"),
        (["--dtype", "int8"], {"method": "svd", "dtype": "float32"}, "--dims 8 --method svd -k 10"),
    ],
)
def test_serve_takes_the_options_as_compare_does(api_of, arguments, parameters, ending):
    command = api_of(*arguments).checked_command(**parameters)
    assert command.endswith(f".bin' {ending}")


@pytest.mark.usefixtures("toys")
@pytest.mark.parametrize("size", ["0", "5", "36", "many"])
def test_a_size_that_the_codec_cannot_take_gets_a_message(api, size):
    response = api.client.get(f"/api/compare?dtype=leading&dims=8&bytes={size}")
    assert response.status_code == 400
    assert "bytes is" in response.json["error"]
    assert size in response.json["error"]


@pytest.mark.usefixtures("toys")
def test_a_slow_codec_is_offered_like_a_slow_method_on_a_large_model(api, monkeypatch, model, true_neighbors):
    monkeypatch.setattr(Leading, "is_slow", True)
    assert len(api.lists(dtype="leading")) == 4
    monkeypatch.setattr(session, "MOST_NUMBERS_ENCODED_UNASKED", model.matrix.size - 1)
    monkeypatch.setattr(session, "SLOW_ENCODINGS_KEPT", 2)
    settings = {"method": "last", "dtype": "leading", "bytes": 8}
    assert len(api.lists(**settings)) == 2
    assert api.compare(**settings)["fit"]["title"] == "last at 8 dimensions with leading in 8 bytes"

    for dims in (4, 8, 6):
        assert api.finish("fit", **settings, dims=dims)["state"] == "done"
    for dims in range(1, 17):
        api.compare(dims=dims)
    monkeypatch.setattr(Leading, "encode", None)  # From here on, nothing may be encoded again.
    assert api.lists(**settings) == true_neighbors("mouse", model.matrix[:, 8:10])
    assert api.compare(**settings)["fit"]["fitted_widths"] == [6, 8]
    assert api.compare(**settings, rescale="unit")["fit"]["fitted_widths"] == []


@pytest.mark.usefixtures("toys")
def test_the_page_sets_the_storage_and_its_size(visit, model, true_neighbors):
    explorer = visit()
    page = explorer.page
    page.select_option("#method", "last")
    page.select_option("#dtype", "int8")
    explorer.settle()
    assert page.is_hidden("#bytes")
    assert page.locator(".side h2 small").all_inner_texts() == ["64 bytes a word", "12 bytes a word"]

    page.select_option("#dtype", "leading")
    assert explorer.lists() == true_neighbors("mouse", model.matrix[:, 8:12])
    assert page.input_value("#bytes") == "16"
    page.press("#bytes", "ArrowUp")
    assert explorer.lists() == true_neighbors("mouse", model.matrix[:, 8:13])

    page.select_option("#method", label="no reduction")
    explorer.ask("king")
    assert page.is_disabled("#slider")
    assert page.inner_text("#command").endswith(".bin' --dtype leading --bytes 20 -k 10")
    bookmark = visit(at=f"?{urlsplit(page.url).query}")
    assert bookmark.lists() == explorer.lists() == true_neighbors("king", model.matrix[:, :5])
