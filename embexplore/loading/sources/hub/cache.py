"""One repository in Hugging Face's own cache, which other programs read and write too.

Its documented layout: ``blobs/<etag>`` holds a file's bytes, ``snapshots/<commit>/<name>`` links to
them, and ``refs/<revision>`` names a commit.
"""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from huggingface_hub import constants

from embexplore._support.text import visible
from embexplore.loading.sources.download import RemoteFile, download, one_at_a_time
from embexplore.loading.sources.hub import client
from embexplore.loading.sources.hub.address import Address


class HubCache:
    def __init__(self, address: Address) -> None:
        self._address = address
        root = Path(constants.HF_HUB_CACHE).expanduser().absolute()
        self._folder = root / "--".join([f"{address.kind}s", *address.repository.split("/")])
        self._locks = root / ".locks" / self._folder.name
        self.reference = self._folder / "refs" / address.revision

    def snapshot(self, commit: str | None = None) -> Path:
        """The folder of a commit; by default, of the one that the revision meant when last fetched."""
        return self._folder / "snapshots" / (commit or self._last_commit())

    def fetch(self, name: str, version: client.FileVersion) -> Path:
        """The path of this version of a file, downloaded unless it is here already."""
        path = self.snapshot(version.commit) / name
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            with one_at_a_time(self._locks / f"{version.etag}.lock", visible(name), setting="HF_HOME"):
                if not path.is_file():
                    # First, since the hub's tools call a repository with no snapshot damaged.
                    path.parent.mkdir(parents=True, exist_ok=True)
                    _link(path, self._blob(name, version))
        if self._last_commit() != version.commit:
            with suppress(OSError):  # A cache that is only for reading still serves.
                self.reference.parent.mkdir(parents=True, exist_ok=True)
                self.reference.write_text(version.commit, "ascii")
        return path

    def _blob(self, name: str, version: client.FileVersion) -> Path:
        blob = self._folder / "blobs" / version.etag
        if not blob.is_file():
            sha256 = version.etag if re.fullmatch(r"[0-9a-f]{64}", version.etag) else None
            pieces = partial(client.file_pieces, self._address, name)
            remote = RemoteFile(visible(name), version.size, "sha256", sha256, pieces)
            download(remote, blob.with_name(f"{version.etag}.incomplete"), blob)
        return blob

    def _last_commit(self) -> str:
        try:
            return self.reference.read_text("ascii").strip()
        except (OSError, ValueError):
            return self._address.revision  # It may be a commit itself.


def _link(path: Path, blob: Path) -> None:
    path.unlink(missing_ok=True)  # a link whose blob was deleted
    try:
        path.symlink_to(os.path.relpath(blob, path.parent))
    except OSError:  # Windows lets few users make links.
        blob.replace(path)
