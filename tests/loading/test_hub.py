"""``hf:`` locations, against a hub on loopback."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants
from loading import samples
from loading.samples import MATRIX, WORDS, assert_model, refusal, tensors, text
from loading.servers import FileServer, Hub

from embexplore.feedback import Meter, listening
from embexplore.loading import cache, load_model

CARD = {".gitattributes": "*.bin filter=lfs", "README.md": "# Animals\n\nVectors of some animals."}
BERT = {
    "model.safetensors": tensors({"word_embeddings.weight": MATRIX}),
    "vocab.txt": "\n".join(WORDS).encode(),
}
SHARDED = {
    "model.safetensors.index.json": json.dumps({"weight_map": {"wte.weight": "1.safetensors"}}),
    "1.safetensors": tensors({"wte.weight": MATRIX}),
    "vocab.txt": "\n".join(WORDS),
}
OTHER = text(matrix=2 * MATRIX)
GLOVE = samples.zipped({"glove.6B.50d.txt": text(), "glove.6B.100d.txt": OTHER})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FileServer().running() as storage, Hub(storage).running() as hub:
        settings = {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_TOKEN_PATH": str(tmp_path / "token"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_TOKEN", "hf_test")
        huggingface_hub.close_session()
        hub.publish("zoo/bert", CARD | BERT)
        yield hub
        huggingface_hub.close_session()


def fetched(hub):
    return [asked.path[1:] for asked in hub.storage.asked]


def saved_files():
    return sorted(path.name for path in Path(constants.HF_HUB_CACHE).glob("*/snapshots/*/*"))


@pytest.mark.parametrize(
    ("location", "files"),
    [
        ("", BERT),
        ("/", {"vectors.txt": text(), "counts.txt": "cat 5\ndog 3"}),
        ("", {"deep/er/v.gz": gzip.compress(samples.binary())}),
        ("", samples.spacy_files({word: row for row, word in enumerate(WORDS)})),
        ("/b c.txt", {"a.txt": OTHER, "b c.txt": text()}),
        ("/en", {"en/v.txt": text(), "pt/v.txt": OTHER}),
        ("/encoder", {f"encoder/{name}": body for name, body in BERT.items()} | {"v.txt": OTHER}),
        ("/v.zip", {"v.zip": samples.zipped({"v.txt": text()})}),
        ("/glove.6B.zip/glove.6B.50d.txt", {"glove.6B.zip": GLOVE}),
        ("/old/v.tgz/en/v.txt", {"old/v.tgz": samples.tarred({"en/v.txt": text(), "v.txt": OTHER})}),
        (
            "",
            {
                "0_WordEmbeddings/model.safetensors": tensors({"emb_layer.weight": MATRIX}),
                "0_WordEmbeddings/whitespacetokenizer_config.json": json.dumps({"vocab": WORDS}),
            },
        ),
    ],
)
def test_a_repository_is_searched_like_a_folder(hub, location, files):
    hub.publish("zoo/animals", CARD | files)
    assert_model(load_model(f"hf:zoo/animals{location}"))


@pytest.mark.parametrize(
    ("location", "repository", "revision"),
    [
        ("animals", "animals", "main"),
        ("//zoo/animals", "zoo/animals", "main"),
        ("zoo/animals@v1.0/en", "zoo/animals", "v1.0"),
        ("zoo/animals@refs/pr/1", "zoo/animals", "refs/pr/1"),
        ("zoo/animals@refs/pr/1/en/v.txt", "zoo/animals", "refs/pr/1"),
        ("zoo/animals@fix%2Fnames", "zoo/animals", "fix/names"),
        ("datasets/zoo/animals", "datasets/zoo/animals", "main"),
        ("datasets/zoo/animals@refs/convert/parquet/en", "datasets/zoo/animals", "refs/convert/parquet"),
        ("spaces/zoo/animals/en/v.txt", "spaces/zoo/animals", "main"),
    ],
)
def test_kinds_of_repository_and_revisions(hub, location, repository, revision):
    hub.publish(repository, {"en/v.txt": OTHER})
    hub.publish(repository, {"en/v.txt": text()}, revision)
    assert_model(load_model(f"hf:{location}"))


@pytest.mark.parametrize(
    "location", ["", "a b/c", "zoo/a--b", "zoo/bert@", "zoo/bert/../x", "zoo/bert@..%2Fx"]
)
def test_a_malformed_location_costs_no_request(hub, location):
    assert "Write hf:owner/name" in refusal(f"hf:{location}")
    assert hub.asked == []


@pytest.mark.parametrize(
    ("page", "location"),
    [
        ("zoo/bert/tree/main", "zoo/bert"),
        ("datasets/a/b/resolve/v2/v.txt?download=1", "datasets/a/b@v2/v.txt"),
    ],
)
def test_a_pasted_link_is_put_into_our_form(page, location):
    assert refusal(f"https://huggingface.co/{page}").endswith(f"Write hf:{location}.")


@pytest.mark.slow
def test_fasttext_and_gensim_repositories(hub, tmp_path):
    """As facebook/fasttext-*-vectors and fse/* are laid out."""
    models = pytest.importorskip("gensim.models")
    trained = models.FastText([WORDS], vector_size=3, min_count=1, bucket=8)
    models.fasttext.save_facebook_model(trained, str(tmp_path / "model.bin"))
    trained.wv.save(str(tmp_path / "animals.model"), sep_limit=0)
    for repository, pattern in {"facebook/animals": "model.bin", "fse/animals": "animals.model*"}.items():
        hub.publish(repository, CARD | {path.name: path.read_bytes() for path in tmp_path.glob(pattern)})
        model = load_model(f"hf:{repository}")
        assert list(model.vocabulary) == trained.wv.index_to_key
        np.testing.assert_allclose(model.matrix, trained.wv.vectors, atol=1e-6)
    assert "animals.model.vectors_vocab.npy" in saved_files()


def test_only_the_needed_files_are_fetched_and_only_once(hub):
    hub.publish("zoo/large", CARD | SHARDED | {"2.safetensors": b"unused"})
    assert_model(load_model("hf:zoo/large"))
    hub.asked.clear()
    assert_model(load_model("hf:zoo/large"))
    assert hub.asked == []
    cache.clear()
    hub.publish("zoo/large", SHARDED | {"README.md": "A new commit."})
    assert_model(load_model("hf:zoo/large"))
    assert fetched(hub) == list(SHARDED)


def test_an_unclear_repository_is_listed_without_being_downloaded(hub):
    large = text(end="\n").encode() * 600_000
    hub.publish("zoo/animals", CARD | {"a.txt": large, "b.txt": text()}, "refs/pr/1")
    message = refusal("hf:zoo/animals@refs/pr/1")
    assert "a.txt and b.txt. Pick one, as in hf:zoo/animals@refs/pr/1/a.txt." in message
    assert hub.storage.sent < len(large) / 2
    assert saved_files() == []


@pytest.mark.parametrize(
    ("location", "files", "mention"),
    [
        ("", {"glove.6B.zip": GLOVE, "glove.42B.zip": GLOVE}, "glove.6B.zip and glove.42B.zip"),
        ("", {"pytorch_model.bin": samples.zipped({"m/data.pkl": "x"})}, "PyTorch"),
        ("", {f"{number}.txt": text() for number in range(50)}, "too many to search: README.md, 0.txt"),
        ("/x.txt", {"v.txt": text()}, "hf:zoo/animals has no x.txt. It holds README.md and v.txt."),
    ],
)
def test_a_refusal_says_what_the_repository_has(hub, location, files, mention):
    hub.publish("zoo/animals", CARD | files)
    assert mention in refusal(f"hf:zoo/animals{location}")
    assert len(hub.asked) <= 4
    assert saved_files() == []


@pytest.mark.parametrize("only", ["", "/resolve/", "GET /zoo"], ids=["everything", "files", "bytes"])
@pytest.mark.parametrize(
    ("status", "headers", "mention"),
    [
        (503, {}, "is down or busy (503). Try again in a few minutes."),
        (429, {"Retry-After": 90}, "too many requests from here (429). Try again in 90 seconds"),
        (429, {"RateLimit": '"resolvers";r=0;t=55'}, "in 55 seconds"),
        (403, {"X-Error-Message": "No read permission."}, "access to hf:zoo/bert (403: No read permission)"),
        (401, {"X-Error-Message": "Invalid credentials in Authorization header"}, "valid token"),
        (401, {"X-Error-Code": "GatedRepo"}, "hf:zoo/bert is gated. Ask for access at http"),
        (403, {"X-Error-Code": "GatedRepo"}, "is gated"),
    ],
)
def test_each_refusal_gets_its_own_line_at_once(hub, only, status, headers, mention):
    hub.refuse(status, headers, only=only)
    assert mention in (message := refusal("hf:zoo/bert"))
    assert "connection" not in message
    assert len(hub.asked) <= 3


def test_what_is_missing_is_named(hub):
    assert refusal("hf:zoo/bret").startswith("hf:zoo/bret was not found, or is private.")
    assert "write hf:datasets/zoo/bret" in refusal("hf:zoo/bret")
    assert refusal("hf:zoo/bert@v9").startswith("hf:zoo/bert has no revision 'v9'.")


def test_offline_mode_and_no_connection(hub, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        assert refusal("hf:zoo/bert").endswith("cannot be downloaded. Unset HF_HUB_OFFLINE.")
    assert hub.asked == []
    hub.shutdown()
    hub.server_close()
    assert refusal("hf:zoo/bert").startswith("Cannot reach 127.0.0.1 for hf:zoo/bert")


def test_a_server_that_is_no_hub(hub):
    hub.refuse(200)
    assert "Check HF_ENDPOINT" in refusal("hf:zoo/bert")


@pytest.mark.parametrize("trouble", ["offline", "busy", "gated"])
def test_what_hugging_faces_cache_has_opens_without_the_hub(hub, monkeypatch, trouble):
    hub.publish("zoo/large", SHARDED)
    hub.publish("datasets/zoo/glove", {"6B/glove.zip": GLOVE}, "refs/pr/1")
    hub.publish("zoo/plain", {"v.txt": text()})
    locations = [
        "zoo/bert",
        "zoo/large",
        "zoo/plain",
        "datasets/zoo/glove@refs/pr/1/6B/glove.zip/glove.6B.50d.txt",
    ]
    for location in locations:
        load_model(f"hf:{location}")
    cache.clear()
    if trouble == "offline":
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    elif trouble == "busy":
        hub.refuse(503)
    else:
        hub.refuse(401, {"X-Error-Code": "GatedRepo"}, only="/resolve/")
    for location in locations:
        assert_model(load_model(f"hf:{location}"))


def test_a_file_that_is_out_of_reach_is_not_called_missing(hub):
    hub.refuse(503, only="vocab.txt")
    assert refusal("hf:zoo/bert") == "127.0.0.1 is down or busy (503). Try again in a few minutes."
    hub.refuse(503)
    assert refusal("hf:zoo/bert").startswith("127.0.0.1 is down or busy (503).")


def test_a_choice_among_only_the_cached_files_is_told(hub, notices):
    hub.publish("zoo/animals", {"a.txt": text(), "b.txt": OTHER})
    load_model("hf:zoo/animals/a.txt")
    hub.refuse(503)
    assert_model(load_model("hf:zoo/animals"))
    assert notices[-1].endswith("so the search covered only a.txt.")


def test_a_mirror_that_lists_nothing(hub):
    hub.publish("zoo/glove", {"glove.zip": GLOVE})
    hub.refuse(404, only="/api/")
    assert_model(load_model("hf:zoo/bert"))
    assert_model(load_model("hf:zoo/glove/glove.zip/glove.6B.50d.txt"))
    assert "name the vector file" in refusal("hf:zoo/glove")
    assert "no x.txt" in refusal("hf:zoo/glove/x.txt")


def test_a_renamed_repository_is_followed_and_the_token_stays_with_the_hub(hub):
    hub.renamed = {"zoo/old": "zoo/bert"}
    assert_model(load_model("hf:zoo/old"))
    assert {asked.token for asked in hub.asked} == {"Bearer hf_test"}
    assert {asked.token for asked in hub.storage.asked} == {None}


def test_a_cut_download_is_resumed_by_the_next_run(hub):
    hub.storage.cuts = [30, 0]
    assert "30 B are kept" in refusal("hf:zoo/bert")
    assert huggingface_hub.scan_cache_dir(constants.HF_HUB_CACHE).warnings == []
    assert_model(load_model("hf:zoo/bert"))
    assert [asked.range for asked in hub.storage.asked] == [None, "bytes=30-", "bytes=30-", None]


def test_a_cut_download_is_not_joined_to_a_newer_file(hub):
    hub.publish("zoo/animals", {"v.txt": OTHER})
    hub.storage.cuts = [30, 0]
    refusal("hf:zoo/animals/v.txt")
    hub.publish("zoo/animals", {"v.txt": text()})
    assert_model(load_model("hf:zoo/animals/v.txt"))
    assert hub.storage.asked[-1].range is None


def test_a_file_with_another_checksum_is_not_kept(hub):
    hub.storage.answer = lambda _method, _path: (200, {}, bytes(len(BERT["model.safetensors"])))
    assert "checksum" in refusal("hf:zoo/bert")
    assert saved_files() == []


def test_progress_moves_for_a_shard_on_xet_that_is_fetched_while_reading(hub):
    fractions = []

    class Watcher(Meter):
        def show(self, label, fraction):
            if label.startswith("Downloading 1.safetensors"):
                fractions.append(fraction)

    shard = tensors({"wte.weight": MATRIX, "head.weight": np.zeros(1 << 19, np.float32)})
    hub.publish("zoo/large", SHARDED | {"1.safetensors": shard})
    with listening(Watcher()):
        assert_model(load_model("hf:zoo/large"))
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert np.diff(fractions).max() < 0.25


@pytest.mark.parametrize("links", [True, False])
def test_hugging_faces_client_finds_our_downloads(hub, monkeypatch, links):
    def forbidden(*_arguments):
        raise PermissionError

    if not links:
        monkeypatch.setattr(Path, "symlink_to", forbidden)
    assert_model(load_model("hf:zoo/bert"))
    path = huggingface_hub.hf_hub_download("zoo/bert", "model.safetensors", local_files_only=True)
    assert Path(path).read_bytes() == BERT["model.safetensors"]
    scan = huggingface_hub.scan_cache_dir(constants.HF_HUB_CACHE)
    assert (scan.warnings, scan.size_on_disk) == ([], sum(map(len, BERT.values())))


def test_we_use_the_clients_downloads_and_follow_its_updates(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    for matrix in (MATRIX, 2 * MATRIX):
        hub.publish("zoo/animals", {"v.txt": text(matrix=matrix)})
        huggingface_hub.hf_hub_download("zoo/animals", "v.txt")
        hub.storage.asked.clear()
        assert_model(load_model("hf:zoo/animals"), matrix=matrix)
        assert fetched(hub) == []


@pytest.mark.slow
def test_the_command_line_with_hf_endpoint(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}

    def run():
        command = [sys.executable, "-m", "embexplore", "near", WORDS[0], "-k", "4", "-m", "hf:zoo/bert"]
        return subprocess.run(command, env=environment, text=True, capture_output=True, check=False)

    hub.refuse(429)
    assert run().stderr.splitlines() == [f"Error: {refusal('hf:zoo/bert')}"]
    hub.refusal = lambda _method, _path: None
    assert WORDS[3] in run().stdout
