import pytest
from loading.samples import Heard

from embexplore.feedback import listening


@pytest.fixture(autouse=True)
def cache_path(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(folder))
    monkeypatch.delenv("EMBEXPLORE_CACHE_GB", raising=False)
    return folder


@pytest.fixture
def notices():
    with listening(heard := Heard()):
        yield heard.notices


@pytest.fixture
def put(tmp_path):
    """Write text or bytes, exactly, and give the path. A dictionary becomes a folder."""

    def write(content, name="vectors"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            for inner, value in content.items():
                write(value, f"{name}/{inner}")
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
